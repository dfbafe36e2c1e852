#include "core/recording/run_json.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/exports/marker_document.h"
#include "core/files/stack_files.h"
#include "core/files/tiff_writer.h"
#include "core/recording/recorded_sets.h"
#include "core/settings/channel_layout.h"
#include "core/traces/trace_rules.h"

namespace ringscope {
namespace {

nlohmann::ordered_json seconds_or_null(std::optional<Seconds> time) {
    return time ? nlohmann::ordered_json(time->count()) : nlohmann::ordered_json();
}

nlohmann::ordered_json text_or_null(const std::string& text) {
    return text.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(text);
}

bool depends_on_earlier_frames(const Recipe& recipe) {
    return recipe.baseline_frames() > 0 || recipe.frames_of_history() > 0;
}

}  // namespace

RunJson::RunJson(OutputPath first_part, RecordingOptions options, const SourceInfo& source,
                 std::int64_t first_frame)
    : first_part_(std::move(first_part)),
      options_(std::move(options)),
      first_frame_(first_frame),
      layout_(layout_when_recorded(source)),
      in_force_{.source = source},
      document_(in_force_) {}

void RunJson::note_settings(const SettingsNote& note) {
    Provenance next = note.provenance;
    next.camera.reset();
    // Of a source that is being opened, whose frames go into other files.
    if (!next.recipe && in_force_.recipe && note.frame <= first_frame_) return;
    // Processing lags behind the recorder, so what held at the start can be told after the first frame.
    has_later_notes_ = has_later_notes_ || note.after_jump || note.frame > first_frame_;
    if (has_later_notes_) {
        document_->note_change(note.frame, next);
        numbers_changed_ = numbers_changed_ || next.settings.process != in_force_.settings.process ||
                           next.settings.rois != in_force_.settings.rois ||
                           next.settings.traces != in_force_.settings.traces;
    } else {
        document_.emplace(next);
        for (const auto& camera : cameras_) document_->note_camera(camera);
    }
    in_force_ = next;
    unsaved_ = true;
    if (!next.recipe) return;
    const std::int64_t from = has_later_notes_ ? note.frame : first_frame_;
    const auto note_input = [&](Correction& correction, const SharedImage& image) {
        if (note_correction(correction, image, from) && has_later_notes_) numbers_changed_ = true;
    };
    note_input(dark_, next.recipe->dark);
    note_input(flat_, next.recipe->flat);
    note_input(reference_, next.recipe->reference.image);
    // Through a running average, a baseline also takes in frames from before its own first one.
    const std::int64_t oldest_used =
        std::max(next.history_from, next.baseline_from - (next.recipe->average - 1));
    const bool lacks_baseline_frames = oldest_used < first_frame_ || options_.every;
    note_correction(baseline_, lacks_baseline_frames ? next.baseline : nullptr, from, next.recipe->bin);
    const bool lacks_template_frames =
        next.template_from < std::max(first_frame_, next.history_from) || options_.every;
    const SharedImage given_template = next.recipe->motion.value_or(Motion{}).template_image;
    note_correction(template_,
                    given_template || !lacks_template_frames ? given_template : next.motion_template, from);
}

void RunJson::note_camera(const std::shared_ptr<const CameraSettings>& camera) {
    if (!camera || (!cameras_.empty() && camera == cameras_.back())) return;
    cameras_.push_back(camera);
    document_->note_camera(camera);
    unsaved_ = true;
}

bool RunJson::note_correction(Correction& correction, const SharedImage& image, std::int64_t frame, int bin) {
    const SharedImage& held = correction.image;
    if (image == held || (image && held && image->format == held->format && image->bytes == held->bytes))
        return false;
    std::filesystem::path path;
    if (image) {
        path = correction_path(options_.path, correction.what, correction.files++);
        const auto pixel_size_um = in_force_.source.pixel_size_um;
        save_tiff(first_part_.beside(path), image->view(),
                  pixel_size_um ? std::optional(*pixel_size_um * bin) : std::nullopt);
    }
    correction.image = image;
    corrections_.push_back({correction.what, frame, path.filename()});
    return true;
}

void RunJson::add_marker(const Marker& marker) {
    markers_.push_back(marker);
    unsaved_ = true;
}

FrameRanges RunJson::unprocessed(const RunAccount& account) const {
    FrameRanges frames = account.processing_drops;
    frames.forget_before(first_frame_);
    return frames;
}

std::vector<std::string> RunJson::why_replay_differs(const RunAccount& account) const {
    std::vector<std::string> reasons;
    if (!in_force_.recipe) {
        reasons.emplace_back("nothing was processed");
    } else if (((depends_on_earlier_frames(*in_force_.recipe) || baseline_in_use(in_force_.settings)) &&
                account.history_start != first_frame_) ||
               (in_force_.recipe->template_frames() > 0 && in_force_.template_from != first_frame_)) {
        reasons.emplace_back("the history did not begin with the recording");
    }
    if (numbers_changed_) reasons.emplace_back("the settings changed");
    if (!unprocessed(account).ranges().empty()) reasons.emplace_back("processing dropped frames");
    if (account.lost > 0) reasons.emplace_back("the recorder lost frames");
    if (account.skipped > 0) reasons.emplace_back("the time-lapse left frames out");
    if (!account.consecutive) reasons.emplace_back("playback jumped");
    return reasons;
}

void RunJson::save_if_changed() {
    if (unsaved_) save(nullptr);
}

void RunJson::save_finished(const RunAccount& account) {
    save(&account);
}

void RunJson::save(const RunAccount* finished) {
    nlohmann::ordered_json& root = document_->root();
    root["first_frame"] = first_frame_;
    if (layout_) root["channel_layout"] = value_text(*layout_);
    root["every_s"] = seconds_or_null(options_.every);
    if (!options_.cameras.empty()) root["cameras"] = options_.cameras;
    for (const char* list : {"dark", "flat", "reference", "baseline"})
        root[list] = nlohmann::ordered_json::array();
    root.erase("template");
    for (const CorrectionUse& use : corrections_)
        root[use.what].push_back({{"frame", use.frame}, {"file", text_or_null(use.file)}});
    write_markers(root, markers_, UnknownTime::null);
    root["finished"] = finished != nullptr;
    const auto reasons =
        finished ? why_replay_differs(*finished) : std::vector<std::string>{"the recording was not finished"};
    root["replay_exact"] = reasons.empty();
    root["replay_differs_because"] = reasons;
    if (finished) {
        root["frames"] = {{"recorded", finished->recorded},
                          {"before_trigger", finished->before_trigger},
                          {"skipped", finished->skipped},
                          {"lost_recorder", finished->lost},
                          {"lost_source", finished->lost_by_source}};
        if (layout_) root["frames"]["incomplete_sets"] = finished->incomplete_sets;
        const FrameRanges dropped = unprocessed(*finished);
        for (const auto& [first, last] : dropped.ranges())
            root["unprocessed_frames"].push_back({{"first", first}, {"last", last}});
        root["failure"] = text_or_null(finished->failure);
        root["continued_in"] = text_or_null(finished->continued_in.filename());
    }
    document_->save(first_part_.beside(run_json_path(options_.path)));
    unsaved_ = false;
}

std::optional<RunFacts> read_run_json(const std::filesystem::path& path) {
    std::error_code unknown;
    if (!is_regular_file(path, unknown)) return std::nullopt;
    try {
        const auto root = nlohmann::ordered_json::parse(std::ifstream(path));
        if (const int version = root.at("format_version"); version > ProvenanceDocument::format_version) {
            throw Error(
                fmt::format("Cannot read {}: its format version is {} and this Ringscope knows {}. "
                            "Install a newer Ringscope.",
                            path.string(), version, ProvenanceDocument::format_version));
        }
        const auto& source = root.at("source");
        RunFacts facts{.significant_bits = source.at("significant_bits"), .finished = root.at("finished")};
        facts.live = source.value("live", false);
        if (root.contains("channel_layout"))
            parse_value(root.at("channel_layout").get<std::string>(), facts.channels.emplace());
        if (facts.channels && facts.channels->kind == ChannelLayout::Kind::listed) return std::nullopt;
        if (root.at("every_s").is_null() && source.at("fps").is_number())
            facts.fps = source.at("fps").get<double>() * pages_per_set(facts.channels);
        if (source.at("pixel_size_um").is_number())
            facts.pixel_size_um = source.at("pixel_size_um").get<double>();
        if (!facts.finished) return facts;
        for (const char* cause : {"lost_recorder", "lost_source"})
            facts.lost += root.at("frames").at(cause).get<std::int64_t>();
        if (root.at("continued_in").is_string()) facts.continued_in = root.at("continued_in");
        return facts;
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

}  // namespace ringscope
