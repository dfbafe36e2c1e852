#include <fmt/format.h>

#include "core/exports/export_format.h"
#include "core/exports/tables.h"
#include "core/files/tiff_stack_writer.h"

namespace ringscope {
namespace {

/// A TIFF stack of the values or of the rendered picture, whichever the results bring. The values of a merge
/// make a hyperstack.
class StackExport final : public ExportFormat {
public:
    StackExport(OutputPath path, bool overwrite) : path_(std::move(path)), options_{.overwrite = overwrite} {}

    void note_change(const Provenance& provenance) override {
        options_.calibration = {result_pixel_size_um(provenance), std::nullopt,
                                provenance.source.pixel_aspect};
        const double fps = provenance.source.fps.value_or(0);
        if (fps > 0) options_.calibration.frame_interval = Seconds(1 / fps);
    }

    void take(const FrameResult& result) override {
        const std::vector<ImageView> pages = result.values ? channels_in(*result.values, result.measurements)
                                                           : std::vector{result.rendered.value()};
        if (!stack_) {
            options_.calibration.channels = channels_ = static_cast<int>(pages.size());
            stack_.emplace(path_, options_);
        }
        if (std::ssize(pages) != channels_) {
            throw Error(fmt::format("Cannot go on with {}: its frames changed from {} to {} channels.",
                                    path_.now().string(), channels_, pages.size()));
        }
        stack_->append(pages);
        ++frames_;
    }

    void flush() override {
        if (stack_) stack_->check_still_there();
    }
    void finish() override {
        if (stack_) stack_->finish();
    }
    std::int64_t saved() const override { return frames_; }
    bool has_file() const override { return frames_ > 0; }

private:
    OutputPath path_;
    StackOptions options_;
    std::optional<TiffStackWriter> stack_;
    int channels_ = 1;
    std::int64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<ExportFormat> make_stack(const OutputPath& path, bool overwrite) {
    return std::make_unique<StackExport>(path, overwrite);
}

}  // namespace ringscope
