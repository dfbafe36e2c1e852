#include "core/exports/export_format.h"
#include "core/exports/tables.h"
#include "core/figure/frame_annotator.h"
#include "core/files/movie_writer.h"
#include "core/files/stack_files.h"

namespace ringscope {
namespace {

class MovieExport final : public ExportFormat {
public:
    MovieExport(OutputPath path, bool overwrite) : path_(std::move(path)), overwrite_(overwrite) {}

    void note_change(const Provenance& provenance) override { fps_ = provenance.source.fps; }

    void take(const FrameResult& result) override {
        if (!movie_) movie_.emplace(path_, overwrite_, MovieWriter::playback_fps(fps_));
        movie_->append(result.rendered.value());
    }

    void flush() override {
        if (movie_) movie_->flush();
    }
    void finish() override {
        if (movie_) movie_->finish();
    }
    std::int64_t saved() const override { return movie_ ? movie_->saved() : 0; }
    bool has_file() const override { return saved() > 0; }

private:
    OutputPath path_;
    bool overwrite_;
    std::optional<double> fps_;
    std::optional<MovieWriter> movie_;
};

/// Hands the rendered frames on, with what `--annotate` draws onto them.
class AnnotatedExport final : public ExportFormat {
public:
    explicit AnnotatedExport(std::unique_ptr<ExportFormat> file) : file_(std::move(file)) {}

    void note_change(const Provenance& provenance) override {
        annotator_.emplace(provenance.settings, result_pixel_size_um(provenance), provenance.source.fps);
        file_->note_change(provenance);
    }

    void take(const FrameResult& result) override {
        if (!annotator_->draws()) return file_->take(result);
        picture_.format = result.rendered.value().format;
        picture_.bytes.assign(result.rendered->bytes.begin(), result.rendered->bytes.end());
        annotator_->draw(picture_, result.measurements);
        file_->take({.measurements = result.measurements, .rendered = picture_.view()});
    }

    void flush() override { file_->flush(); }
    void finish() override { file_->finish(); }
    std::int64_t saved() const override { return file_->saved(); }
    bool has_file() const override { return file_->has_file(); }

private:
    std::unique_ptr<ExportFormat> file_;
    std::optional<FrameAnnotator> annotator_;
    Image picture_;
};

}  // namespace

MakeExport make_stack;

std::unique_ptr<ExportFormat> make_rendered(const OutputPath& path, bool overwrite) {
    return std::make_unique<AnnotatedExport>(has_tiff_extension(path.name())
                                                 ? make_stack(path, overwrite)
                                                 : std::make_unique<MovieExport>(path, overwrite));
}

}  // namespace ringscope
