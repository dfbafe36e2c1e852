#include "ui/cells/cell_proposal.h"

#include <QPointer>
#include <algorithm>

#include "ui/widgets/window_words.h"

namespace ringscope::ui {
namespace {

bool outline_contains(const Outline& outline, const Vertex& point) {
    return contains({{}, RoiShape::polygon, {outline}}, point);
}

Vertex middle_of_box(const Box& box) {
    return {(box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2};
}

/// The boxes of the ROIs that may be cells of this diameter. One around a whole region hides no cell.
std::vector<Box> boxes_of_cells(const std::vector<Roi>& rois, double diameter_px) {
    std::vector<Box> boxes;
    for (const Roi& roi : rois) {
        const Box box = bounds_of(roi.outlines);
        if (std::max(box.width(), box.height()) < 2.5 * diameter_px) boxes.push_back(box);
    }
    return boxes;
}

}  // namespace

CellProposal::CellProposal(LiveModel& model, ProjectionView& view, const CellSearch& search)
    : QObject(&view), model_(model), view_(view), search_(search) {
    connect(&model, &LiveModel::refreshed, this, &CellProposal::refresh);
    connect(&model, &LiveModel::settings_changed, this, &CellProposal::choose_outlines);
}

void CellProposal::set_open(bool open) {
    if (std::exchange(is_open_, open) == open) return;
    view_.want_stretches(open);
    if (open) {
        chose_projection_ = !view_.kind();
        view_.show(view_.kind().value_or(ProjectionKind::input_mean));
    } else if (chose_projection_ && view_.kind() == ProjectionKind::input_mean) {
        view_.show(std::nullopt);
    }
    result_.reset();
    struck_out_.clear();
    pointed_at_.clear();
    choose_outlines();
    refresh();
}

void CellProposal::set_search(const CellSearch& search) {
    search_ = search;
    choose_outlines();
    refresh();
}

bool CellProposal::is_current() const {
    return result_ && result_->diameter_px == search_.diameter_px;
}

void CellProposal::refresh() {
    if (!is_open_) return;
    const std::shared_ptr<const Maps>& maps = view_.maps().maps();
    const bool has_frames = maps && !maps->stretches.all().empty() && !view_.maps().is_reading_file();
    if (result_ && (!has_frames || maps->provenance.recipe != result_->recipe)) {
        result_.reset();
        struck_out_.clear();
        pointed_at_.clear();
        choose_outlines();
    }
    if (!has_frames || is_searching_) return;
    if (!is_current() || (maps->stretches != result_->stretches && Clock::now() >= next_live_search_))
        search_in_background(*maps);
}

void CellProposal::search_in_background(const Maps& maps) {
    is_searching_ = true;
    const auto result = std::make_shared<Result>();
    *result = {
        .stretches = maps.stretches, .diameter_px = search_.diameter_px, .recipe = maps.provenance.recipe};
    const auto search = [result, fps = maps.provenance.source.fps] {
        try {
            result->finder = std::make_unique<const CellFinder>(result->stretches, result->diameter_px, fps);
        } catch (const std::exception& error) {
            result->failure = error.what();
        }
    };
    model_.run_in_background(search, [self = QPointer(this), result, start = Clock::now()] {
        if (self.isNull()) return;
        self->is_searching_ = false;
        // A live source keeps most of the processor.
        const Clock::time_point now = Clock::now();
        self->next_live_search_ = now + std::max<Clock::duration>(std::chrono::seconds(1), 3 * (now - start));
        if (self->is_open_) self->result_ = result;
        self->refresh();
        self->choose_outlines();
    });
}

void CellProposal::choose_outlines() {
    std::vector<Outline> chosen;
    if (result_ && result_->finder) {
        std::vector<Box> taken = boxes_of_cells(model_.settings().rois, result_->diameter_px);
        for (const Outline& outline : pointed_at_) taken.push_back(bounds_of({outline}));
        for (const FoundCell& cell : result_->finder->cells(search_.sensitivity)) {
            const Vertex middle = middle_of_box(bounds_of({cell.outline}));
            const auto is_there = [&](const Box& box) {
                return middle.x > box.min.x && middle.x < box.max.x && middle.y > box.min.y &&
                       middle.y < box.max.y;
            };
            const auto strikes = [&](const Vertex& at) { return outline_contains(cell.outline, at); };
            if (std::ranges::none_of(taken, is_there) && std::ranges::none_of(struck_out_, strikes))
                chosen.push_back(cell.outline);
        }
    }
    chosen.insert(chosen.end(), pointed_at_.begin(), pointed_at_.end());
    if (chosen == outlines_) return;
    outlines_ = std::move(chosen);
    emit changed();
}

void CellProposal::toggle_at(const Vertex& at) {
    if (!result_ || !result_->finder) return;
    const auto is_hit = [&](const Outline& outline) { return outline_contains(outline, at); };
    if (std::ranges::any_of(outlines_, is_hit)) {
        std::erase_if(pointed_at_, is_hit);
        struck_out_.push_back(at);
    } else if (auto outline = result_->finder->grow(at)) {
        if (std::ranges::count(pointed_at_, *outline) == 0) pointed_at_.push_back(std::move(*outline));
    }
    choose_outlines();
}

QString CellProposal::report() const {
    const StreamMaps& maps = view_.maps();
    if (!view_.kind()) return "Cells are found on a projection. Choose one under “Show”.";
    QString trouble = in_window_words(maps.failure());
    if (!result_ && !trouble.isEmpty()) return trouble;
    if (!is_current()) return maps.is_reading_file() ? "Reading the file…" : "Searching…";
    if (!result_->finder) return in_window_words(result_->failure);

    QStringList sentences;
    const std::int64_t frames = result_->stretches.frames();
    const QString where = QString("in %1 %2%3")
                              .arg(frames)
                              .arg(frames == 1 ? "frame" : "frames", maps.is_whole_file() ? "" : " so far");
    if (!outlines_.empty()) {
        sentences << "A proposal, found " + where +
                         ". Click a missed cell to add it, or a wrong one to drop it.";
    } else if (result_->finder->cells(search_.sensitivity).empty()) {
        sentences << "No cells were found " + where +
                         ". Check the diameter, raise the sensitivity, or click a cell.";
    } else {
        sentences << "No further cells were found " + where + ". Click a missed cell to add it.";
    }
    sentences << in_window_words(result_->finder->caution()) << trouble;
    return sentences.join(' ').simplified();
}

}  // namespace ringscope::ui
