#include "core/exports/export_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/exports/marker_document.h"
#include "core/exports/projection_file.h"
#include "core/replay/replay.h"

namespace ringscope {

std::string where_it_ends(const ExportFile::Progress& progress) {
    return progress.saved == 0 ? "It has no frame."
                               : fmt::format("It ends with frame {}.", progress.last_frame.load());
}

template <typename Step>
void ExportFile::attempt(const Step& step) {
    try {
        step();
    } catch (const FileGone& error) {
        if (!std::exchange(is_gone_, true)) failure_ = error.what();
    } catch (const std::exception& error) {
        if (failure_.empty()) failure_ = error.what();
    }
    for (; format_ && progress_.saved < format_->saved(); ++progress_.saved) {
        auto& [first, last] = unsaved_frames_.front();
        progress_.last_frame = first++;
        if (first > last) unsaved_frames_.pop_front();
    }
    progress_.failed = !failure_.empty();
}

template <typename Step>
void ExportFile::take_frame(std::int64_t frame, const Step& write) {
    if (progress_.failed) return;
    if (unsaved_frames_.empty() || unsaved_frames_.back().second != frame - 1)
        unsaved_frames_.emplace_back(frame, frame);
    unsaved_frames_.back().second = frame;
    attempt(write);
    // A stack or a movie has only now replaced the old file.
    if (!has_saved_document_ && !progress_.failed) attempt([&] { save_changed_document(); });
}

void ExportFile::save_changed_document() {
    if (!document_changed_ || !format_->has_file()) return;
    document_->root()["finished"] = false;
    save_document();
    document_changed_ = false;
    has_saved_document_ = true;
}

void ExportFile::save_document() {
    std::vector<Marker> in_order;
    in_order.reserve(markers_.size());
    for (const auto& [frame, marker] : markers_) in_order.push_back(marker);
    if (!in_order.empty()) write_markers(document_->root(), in_order, UnknownTime::left_out);
    document_->save_beside(*path_);
}

void ExportFile::open(const ExportKind& kind, const std::filesystem::path& path, bool overwrite,
                      const Provenance& at_start) {
    attempt([&] {
        check_outputs({{path, kind.files}}, inputs_of(at_start.settings), overwrite);
        path_.emplace(path);
        document_.emplace(at_start);
        format_ = kind.make(*path_, overwrite);
        format_->note_change(at_start);
        note_markers_of(at_start);
        save_changed_document();
        // The last version of the document is about as long as the first, which holds the ROIs.
        constexpr std::size_t room_for_changes = std::size_t{32} << 10;
        if (!is_stream(path)) reserve_.emplace(*path_, document_->text().size() + room_for_changes);
    });
}

void ExportFile::note_change(std::int64_t frame, const Provenance& provenance) {
    if (progress_.failed) return;
    attempt([&] {
        format_->note_change(provenance);
        note_markers_of(provenance);
        document_changed_ = true;
        if (progress_.saved > 0 || !unsaved_frames_.empty()) return document_->note_change(frame, provenance);
        document_.emplace(provenance);
    });
}

void ExportFile::note_marker(const Marker& marker) {
    const auto [first, last] = markers_.equal_range(marker.frame);
    if (!format_ || std::any_of(first, last, [&](const auto& known) { return known.second == marker; }))
        return;
    markers_.emplace(marker.frame, marker);
    document_changed_ = true;
    attempt([&] { format_->note_marker(marker); });
}

void ExportFile::note_markers_of(const Provenance& provenance) {
    if (!provenance.settings.replay) return;
    for (const Marker& marker : provenance.settings.replay->markers) note_marker(marker);
}

void ExportFile::take(const FrameResult& result) {
    if (!progress_.failed) incomplete_sets_ += result.drops.incomplete_sets;
    take_frame(result.measurements.stamp.number, [&] { format_->take(result); });
}

void ExportFile::take_timing(const TimingRow& row) {
    take_frame(row.frame, [&] { format_->take_timing(row); });
}

void ExportFile::take_projections(const Projections& projections, std::optional<ProjectionKind> saved,
                                  const std::string& trouble) {
    if (progress_.failed) return;
    attempt([&] {
        if (projections.frames == 0)
            throw Error(fmt::format("Cannot make {}. {}", path_->now().string(), trouble));
        document_->root()["projection"] = projection_document(projections, saved);
        format_->take_projections(projections);
    });
}

void ExportFile::note_lost(std::int64_t first, std::int64_t last) {
    document_changed_ = true;
    if (!progress_.failed) document_->root()["lost_frames"].push_back({{"first", first}, {"last", last}});
}

void ExportFile::note_repeats_skipped(std::int64_t count) {
    if (document_) document_->root()["repeats_skipped"] = count;
}

void ExportFile::flush_if_due() {
    if (!format_ || progress_.failed || Clock::now() - flushed_ < flush_interval) return;
    flushed_ = Clock::now();
    attempt([&] {
        format_->flush();
        save_changed_document();
    });
}

void ExportFile::finish(const std::string& shortfall) {
    if (!format_) return;
    attempt([&] { format_->finish(); });
    const bool has_file = format_->has_file();
    format_.reset();
    if (failure_.empty()) failure_ = shortfall;
    if (!failure_.empty() && !is_gone_)
        failure_ += has_file ? ' ' + where_it_ends(progress_) : " Nothing was written.";

    using Json = nlohmann::ordered_json;
    Json& root = document_->root();
    root["finished"] = true;
    root["frames_written"] = progress_.saved.load();
    if (incomplete_sets_ > 0) root["incomplete_sets"] = incomplete_sets_;
    root["last_frame"] = progress_.saved > 0 ? Json(progress_.last_frame.load()) : Json();
    root["failure"] = failure_.empty() ? Json() : Json(failure_);
    reserve_.reset();
    if (has_file) attempt([&] { save_document(); });
    final_path_ = path_->now();
}

}  // namespace ringscope
