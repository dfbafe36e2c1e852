#include "ui/cells/projection_view.h"

#include <QPainter>
#include <QPointer>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/analysis/contrast.h"
#include "core/exports/projection_file.h"
#include "core/exports/provenance_document.h"
#include "ui/view/annotations.h"
#include "ui/widgets/form.h"
#include "ui/widgets/window_words.h"

namespace ringscope::ui {
namespace {

bool has_projection(const std::shared_ptr<const Maps>& maps, ProjectionKind kind) {
    return maps && maps->projections.frames > 0 && !maps->projections.of(kind).bytes.empty();
}

/// Adds one channel's colours to the picture, and returns the range that they span.
Range add_projection_colours(const Image& values, const ColourMap& colours, QImage& picture) {
    const std::span<const float> samples = values.view().samples<float>();
    const auto finite = std::ranges::find_if(samples, [](float value) { return std::isfinite(value); });
    const double constant = finite == samples.end() ? 0 : *finite;
    const Range range = auto_contrast(values.view()).value_or(Range{constant, constant});
    const double gain = range.hi > range.lo ? 255 / (range.hi - range.lo) : 0;
    const auto sum = [](int a, int b) { return std::min(a + b, 255); };
    auto* pixel = reinterpret_cast<QRgb*>(picture.bits());
    for (const float value : samples) {
        const double index = std::clamp((value - range.lo) * gain + 0.5, 0.0, 255.0);
        const Rgb colour = std::isnan(index) ? nan_colour : colours[static_cast<std::size_t>(index)];
        *pixel =
            qRgb(sum(qRed(*pixel), colour.r), sum(qGreen(*pixel), colour.g), sum(qBlue(*pixel), colour.b));
        ++pixel;
    }
    return range;
}

}  // namespace

QString title_of(ProjectionKind kind) {
    constexpr std::array titles{"Mean", "Maximum", "Standard deviation", "Correlation", "Mean of the input"};
    return titles.at(static_cast<std::size_t>(kind));
}

ProjectionView::ProjectionView(Workspace& workspace)
    : QObject(workspace.window()), workspace_(workspace), maps_(workspace.model().stream()) {
    connect(&workspace.model(), &LiveModel::refreshed, this, &ProjectionView::refresh);
    connect(&workspace.model(), &LiveModel::opening, this, [this] { show(std::nullopt); });
}

void ProjectionView::show(std::optional<ProjectionKind> kind) {
    kind_ = kind;
    refresh();
}

void ProjectionView::want_stretches(bool wanted) {
    with_stretches_ = wanted;
}

void ProjectionView::restart() {
    maps_.restart();
    refresh();
}

void ProjectionView::refresh() {
    maps_.update(kind_, with_stretches_ && kind_);
    const std::shared_ptr<const Maps>& maps = maps_.maps();
    if (picture_ && (picture_->kind != kind_ || !has_projection(maps, picture_->kind))) picture_.reset();
    if (kind_ && has_projection(maps, *kind_) && !is_rendering_ && (!picture_ || picture_->maps != maps))
        render_in_background();
    if (const QString now = caption(); std::exchange(painted_caption_, now) != now)
        workspace_.repaint_layers();
}

void ProjectionView::render_in_background() {
    is_rendering_ = true;
    const auto rendered = std::make_shared<Rendered>(Rendered{maps_.maps(), *kind_, {}, {}});
    const auto render = [rendered, merged = workspace_.model().status().merged_colours] {
        const Projections& projections = rendered->maps->projections;
        const Size size = projections.of(rendered->kind).format.size;
        rendered->image = QImage(size.width, size.height, QImage::Format_RGB32);
        rendered->image.fill(Qt::black);
        for (std::size_t channel = 0; channel < projections.channels.size(); ++channel) {
            rendered->ranges.push_back(add_projection_colours(
                projections.of(rendered->kind, channel),
                channel < merged.size() ? merged[channel] : grey_map(), rendered->image));
        }
    };
    workspace_.model().run_in_background(render, [view = QPointer(this), rendered] {
        if (view.isNull()) return;
        view->is_rendering_ = false;
        const std::shared_ptr<const Maps>& newest = view->maps_.maps();
        if (newest && newest->provenance.recipe == rendered->maps->provenance.recipe)
            view->picture_ = rendered;
        view->refresh();
        view->workspace_.repaint_layers();
    });
}

QString ProjectionView::caption() const {
    if (!kind_) return {};
    const QString title = title_of(*kind_);
    const QString failure = in_window_words(maps_.failure());
    if (!picture_) return title + ": " + (failure.isEmpty() ? "waiting for frames…" : failure);
    const std::int64_t frames = picture_->maps->projections.frames;
    const QString text = QString("%1, %2 %3").arg(title).arg(frames).arg(frames == 1 ? "frame" : "frames");
    if (!failure.isEmpty()) return text + ". " + failure;
    const bool is_whole = maps_.is_whole_file() && !maps_.is_reading_file() && picture_->maps == maps_.maps();
    return is_whole ? text : text + " so far";
}

void ProjectionView::paint(QPainter& painter, const ViewMapping& view) const {
    const bool is_raw_pane = workspace_.model().settings().display.side_by_side && view.pane.left() == 0;
    if (!kind_ || is_raw_pane) return;
    if (picture_ && picture_->image.size() == view.image) {
        painter.setRenderHint(QPainter::Antialiasing, false);
        painter.setRenderHint(QPainter::SmoothPixmapTransform,
                              view.zoom * painter.device()->devicePixelRatioF() < 1);
        painter.drawImage(view.image_rect(), picture_->image);
        painter.setRenderHint(QPainter::Antialiasing);
    }
    const QString text =
        painter.fontMetrics().elidedText(caption(), Qt::ElideRight, static_cast<int>(view.pane.width()) - 40);
    QRectF plate(QPointF(), painter.fontMetrics().size(Qt::TextSingleLine, text) + QSize(16, 8));
    const bool is_below_pane_title = view.pane.left() > 0;
    plate.moveTopRight(view.pane.topRight() + QPointF(-10, is_below_pane_title ? plate.height() + 14 : 10));
    paint_plate(painter, plate);
    painter.setPen(overlay_text);
    painter.drawText(plate, Qt::AlignCenter | Qt::TextSingleLine, text);
}

std::optional<Cover> ProjectionView::cover() const {
    if (!picture_) return std::nullopt;
    Cover cover{.quantity = to_qt(name_of(picture_->kind))};
    if (picture_->ranges.size() == 1) cover.range = picture_->ranges.front();
    for (std::size_t channel = 0; channel < picture_->ranges.size(); ++channel)
        cover.values.push_back(picture_->maps->projections.of(picture_->kind, channel).view());
    return cover;
}

// It is the one on screen at the click, not once a name has been typed.
void ProjectionView::save() {
    const std::shared_ptr<const Rendered> shown = picture_;
    if (!shown) return;
    const auto path = workspace_.ask_save_path("Save the projection", "True values (*.tif *.tiff)",
                                               "_" + to_qt(name_of(shown->kind)) + ".tif");
    if (!path) return;
    const auto write = [shown, path = *path] {
        const Maps& maps = *shown->maps;
        check_outputs({{path, Output::Kind::values}}, inputs_of(maps.provenance.settings), true);
        save_projection(path, true, maps.projections, shown->kind, maps.provenance);
        ProvenanceDocument document(maps.provenance);
        document.root()["projection"] = projection_document(maps.projections, shown->kind);
        document.save_beside(path);
    };
    const QString report = QString("Saved the projection of %1 frames to %2.")
                               .arg(shown->maps->projections.frames)
                               .arg(to_qt(path->string()));
    LiveModel& model = workspace_.model();
    model.run_in_background(write, [&model, report] { model.notify(Notice::Level::info, report); });
}

}  // namespace ringscope::ui
