#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/exports/export_format.h"
#include "core/exports/output_guard.h"

namespace ringscope {

/// A file with a row or a page for every processed frame. The command line and the window read this.
struct ExportKind {
    enum class Input : std::uint8_t { numbers, values, rendered, timing };
    struct MenuEntry {
        const char* title = nullptr;  ///< Null if the window saves this in another way.
        const char* tooltip = nullptr;
        const char* filter = nullptr;
        const char* ending = nullptr;
    };

    std::string_view name;  ///< Its option, without the dashes.
    std::string_view syntax;
    std::string_view help;
    MakeExport* make;
    Input input = Input::numbers;
    Output::Kind files = Output::Kind::table;
    MenuEntry menu;
    bool wants_projections = false;  ///< It gets every kind, but the correlation only for a figure of that.
    /// The one that it saves. Such an export has no option of its own name.
    std::optional<ProjectionKind> projection;
    bool wants_traces = false;  ///< With no ROI, it gets the whole frame's.
    /// Whether these settings give it anything to save. Null: they always do.
    bool (*applies)(const Settings& settings) = nullptr;
};

std::span<const ExportKind> export_table();

struct ExportRequest {
    std::map<std::string_view, std::filesystem::path> paths;  ///< By ExportKind::name.
    bool overwrite = false;
    std::vector<Marker> markers;  ///< Those that another stream has for the same file.
};

std::vector<Output> outputs_of(const ExportRequest& request);

}  // namespace ringscope
