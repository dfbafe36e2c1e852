#include "core/exports/formats/projection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/exports/projection_file.h"

namespace ringscope {
namespace {

/// One image of all the frames, which is written after the last.
class ProjectionExport final : public ExportFormat {
public:
    ProjectionExport(OutputPath path, bool overwrite, ProjectionKind kind)
        : path_(std::move(path)), overwrite_(overwrite), kind_(kind) {}

    void note_change(const Provenance& provenance) override { provenance_ = provenance; }
    void take(const FrameResult& /*result*/) override { ++frames_; }
    void take_projections(const Projections& projections) override {
        save_projection(path_, overwrite_, projections, kind_, provenance_);
        is_written_ = true;
    }

    void flush() override {}
    void finish() override {}
    std::int64_t saved() const override { return is_written_ ? frames_ : 0; }
    bool has_file() const override { return is_written_; }

private:
    OutputPath path_;
    bool overwrite_;
    ProjectionKind kind_;
    Provenance provenance_;
    std::int64_t frames_ = 0;
    bool is_written_ = false;
};

}  // namespace

std::unique_ptr<ExportFormat> make_projection(const OutputPath& path, bool overwrite, ProjectionKind kind) {
    return std::make_unique<ProjectionExport>(path, overwrite, kind);
}

void add_projection_option(ExportRequest& request, std::string_view text) {
    const std::size_t colon = text.find(':');
    const bool names_file = colon != std::string_view::npos && colon + 1 < text.size();
    for (const ExportKind& kind : export_table()) {
        if (!names_file || !kind.projection || name_of(*kind.projection) != text.substr(0, colon)) continue;
        if (request.paths.emplace(kind.name, text.substr(colon + 1)).second) return;
        throw UsageError(fmt::format("--projection {} is given twice. Each kind is saved once.",
                                     name_of(*kind.projection)));
    }
    throw UsageError(fmt::format("--projection {}: expected KIND:FILE.tif, where KIND is one of {}.", text,
                                 fmt::join(projection_names, ", ")));
}

}  // namespace ringscope
