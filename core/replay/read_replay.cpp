#include "core/replay/read_replay.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/analysis/colour_map.h"
#include "core/base/error.h"
#include "core/files/stack_files.h"
#include "core/recording/recorded_sets.h"
#include "core/recording/run_json.h"
#include "core/replay/frame_positions.h"
#include "core/rois/roi_matching.h"
#include "core/settings/channel_layout.h"
#include "core/settings/motion_settings.h"
#include "core/settings/settings_json.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"
#include "core/traces/trace_rois.h"

namespace ringscope {
namespace {

using RunDocument = nlohmann::json;

/// A file that run.json names as it was typed, on a computer whose folders may have moved since. The end of
/// its path is looked for around the recording, the longest first, and then the path itself is taken.
std::filesystem::path find_moved_file(const std::filesystem::path& typed,
                                      const std::filesystem::path& folder) {
    std::error_code absent;
    if (typed.is_absolute() && exists(typed, absent)) return typed;
    for (auto from = typed.begin(); from != typed.end(); ++from) {
        std::filesystem::path ending;
        for (auto part = from; part != typed.end(); ++part) ending /= *part;
        for (const auto& near : {folder, folder.parent_path()}) {
            if (exists(near / ending, absent)) return near / ending;
        }
    }
    return absolute(typed, absent);
}

/// Gives each ROI its last name in every stage, so that a renamed one keeps its trace.
void give_last_names(std::vector<ReplayStage>& stages) {
    std::vector<Roi> known;
    std::map<const std::vector<Roi>*, RoiOrder> places;
    for (const ReplayStage& stage : stages) {
        if (places.contains(stage.rois.get())) continue;
        known = merged_rois(std::move(known), *stage.rois);
        places[stage.rois.get()] = match_rois(known, *stage.rois);
    }
    std::shared_ptr<const std::vector<Roi>> original;
    std::shared_ptr<std::vector<Roi>> renamed;
    for (ReplayStage& stage : stages) {
        if (std::exchange(original, stage.rois) != stage.rois) {
            renamed = std::make_shared<std::vector<Roi>>(*original);
            const RoiOrder& place = places.at(original.get());
            for (std::size_t i = 0; i < place.size(); ++i) (*renamed)[i].name = known[place[i].value()].name;
        }
        if (const auto background = background_index(stage.process, *original))
            stage.process.background = (*renamed)[*background].name;
        if (stage.saved_baseline && stage.saved_baseline->process != stage.process) {
            stage.saved_baseline = std::make_shared<const SavedBaseline>(
                SavedBaseline{stage.saved_baseline->image, stage.process});
        }
        stage.rois = renamed;
    }
}

/// How many pages make one frame once `chosen` has been laid over the recording's own layout.
int pages_per_frame(const std::optional<ChannelLayout>& recorded, const OptionValues& chosen) {
    Settings settings{.source = {.channels = recorded}};
    for (const OptionValue& value : chosen) {
        if (value.name.starts_with("channel") || value.name == "pair")
            settings = with_options(std::move(settings), {value});
    }
    const SourceSettings& source = settings.source;
    const bool picks =
        source.channels ? has_layout(source, ChannelLayout::Kind::listed) : source.channel.has_value();
    return pages_per_set(picks ? recorded : source.channels);
}

class ReplayReader {
public:
    ReplayReader(const std::filesystem::path& first, int pages_per_set)
        : folder_(first.parent_path()),
          run_(RunDocument::parse(std::ifstream(run_json_path(first)))),
          positions_(first, run_.at("first_frame"), pages_per_set) {}

    RecordedRun read() {
        read_skipped_frames();
        read_stages();
        give_last_names(replay_.stages);
        for (const RunDocument& marker : run_.at("markers")) {
            const std::int64_t sequence = marker.at("frame");
            if (sequence >= run_.at("first_frame").get<std::int64_t>())
                replay_.markers.push_back(
                    {positions_.at_or_after(sequence), std::nullopt, marker.at("label")});
        }
        doubt_exactness();
        RecordedRun recorded{std::make_shared<const Replay>(std::move(replay_))};
        const RunDocument& pixel_size = state_.at("source").at("pixel_size_um");
        if (pixel_size.is_number() && pixel_size != run_.at("source").at("pixel_size_um"))
            recorded.typed_pixel_size_um = pixel_size.get<double>();
        return recorded;
    }

private:
    /// The entries of run.json's lists that take effect at one frame, each with its list's name.
    using Entries = std::vector<std::pair<std::string, const RunDocument*>>;

    void doubt(std::string sentence) {
        if (std::ranges::count(replay_.doubts, sentence) == 0) replay_.doubts.push_back(std::move(sentence));
    }

    void read_skipped_frames() {
        std::vector<bool> skipped(positions_.listed());
        for (const RunDocument& stretch : run_.value("unprocessed_frames", RunDocument::array())) {
            const std::int64_t end = std::min(positions_.after(stretch.at("last")), positions_.listed());
            for (std::int64_t frame = positions_.at_or_after(stretch.at("first")); frame < end; ++frame)
                skipped[frame] = true;
        }
        const auto count = std::ranges::count(skipped, true);
        // A recording made while nothing could be processed is still worth playing.
        if (count == 0 || count == std::ssize(skipped)) return;
        replay_.skipped = std::move(skipped);
        doubt(fmt::format("Frames that the live run did not process are left out here too: {} of {}.", count,
                          positions_.listed()));
    }

    void read_stages() {
        const auto processed = [&](std::int64_t frame) {
            return replay_.skips(frame) ? replay_.stepped(frame, 1) : frame;
        };
        std::map<std::int64_t, Entries> by_frame{{processed(0), {}}};
        for (const char* list : {"changes", "dark", "flat", "reference", "baseline", "template"}) {
            if (!run_.contains(list)) continue;
            std::int64_t frame = 0;
            for (const RunDocument& entry : run_[list]) {
                // If playback jumped while a file was recorded, the patches must still come in their order.
                frame = std::max(frame, processed(positions_.at_or_after(entry.at("frame"))));
                by_frame[frame].emplace_back(list, &entry);
            }
        }
        for (const auto& member : run_.items()) {
            if (!member.value().is_array()) state_[member.key()] = member.value();
        }
        for (const auto& [frame, entries] : by_frame) add_stage(frame, entries);
    }

    void add_stage(std::int64_t frame, const Entries& entries) {
        const RunDocument history_from = state_.value("history_from", RunDocument());
        const RunDocument baseline_from = state_.value("baseline_from", RunDocument());
        const RunDocument template_from = state_.value("template_from", RunDocument());
        images_.erase("baseline");
        for (const auto& [list, entry] : entries) {
            if (list == "changes") {
                state_ = state_.patch(entry->at("patch"));
            } else if (const RunDocument& file = entry->at("file"); file.is_null()) {
                images_.erase(list);
            } else {
                images_[list] = folder_ / std::filesystem::path(file.get<std::string>()).filename();
            }
        }
        has_history_ = has_history_ || state_.contains("history_from");
        Settings settings = present_settings();
        ReplayStage stage{frame, std::move(settings.process), std::move(settings.display)};
        stage.traces = settings.traces;
        const ReplayStage* last = replay_.stages.empty() ? nullptr : &replay_.stages.back();
        const bool keeps_rois = last != nullptr && *last->rois == settings.rois;
        stage.rois = keeps_rois ? last->rois : std::make_shared<const std::vector<Roi>>(settings.rois);
        if (last != nullptr && last->process == stage.process) {
            stage.restarts_history = state_.value("history_from", RunDocument()) != history_from;
            stage.restarts_baseline = state_.value("baseline_from", RunDocument()) != baseline_from;
        }
        if (images_.contains("baseline")) stage.saved_baseline = read_baseline(stage.process);
        stage.restarts_template = state_.value("template_from", RunDocument()) != template_from;
        add_template(stage);
        replay_.stages.push_back(std::move(stage));
    }

    /// With the defaults that the live run applied, and the files where they lie now.
    Settings present_settings() {
        Settings settings = settings_from_json(state_.at("settings").dump());
        ProcessSettings& process = settings.process;
        process.dark_file = images_.contains("dark") ? images_["dark"] : "";
        process.flat_file = images_.contains("flat") ? images_["flat"] : "";
        process.dark_files.clear();  // Those copies hold every channel's.
        process.flat_files.clear();
        if (process.alignment && process.alignment->typed.empty()) {
            for (const RunDocument& shift : state_.value("/applied/align"_json_pointer, RunDocument::array()))
                process.alignment->typed.push_back({shift.at("dx"), shift.at("dy")});
        }
        if (images_.contains("template") && !template_file(process).empty())
            process.motion.match_to->file = images_["template"];
        const std::string applied = state_.value("/applied/reference"_json_pointer, "");
        if (!process.reference && !applied.empty()) option_named("reference").parse(applied, settings);
        if (process.reference && process.reference->kind == ReferenceSettings::Kind::file) {
            std::string& file = process.reference->file;
            file = images_.contains("reference") ? images_["reference"]
                                                 : find_moved_file(file, folder_).string();
        } else if (process.reference && process.reference->kind == ReferenceSettings::Kind::frames) {
            renumber(*process.reference);
        }
        std::string& lut = settings.display.lut;
        if (!lut.empty() && std::ranges::count(colour_map_names(), lut) == 0) {
            const std::filesystem::path file = find_moved_file(lut, folder_);
            std::error_code absent;
            lut = exists(file, absent) ? file.string() : "";
            if (lut.empty())
                doubt(fmt::format("The LUT {} is gone, so the default colours are used.",
                                  file.filename().string()));
        }
        return settings;
    }

    /// `frames:A-B` counted the frames of the file that was recorded.
    void renumber(ReferenceSettings& reference) {
        const std::int64_t first = positions_.at_or_after(reference.first_frame);
        const std::int64_t last = std::max(first, positions_.after(reference.last_frame) - 1);
        if (last - first != reference.last_frame - reference.first_frame)
            doubt(fmt::format("The recording lacks frames of the reference {}, so the results differ.",
                              text_of(reference)));
        reference.first_frame = first;
        reference.last_frame = last;
    }

    std::shared_ptr<const SavedBaseline> read_baseline(const ProcessSettings& process) try {
        auto saved = read_image(*open_source({.location = images_["baseline"]}));
        if (!saved) throw Error(images_["baseline"] + " has no image.");
        return std::make_shared<const SavedBaseline>(SavedBaseline{std::move(saved->image), process});
    } catch (const Error& error) {
        doubt(fmt::format("The live run's baseline is lost, so one is taken from the recorded frames. {}",
                          error.what()));
        return nullptr;
    }

    void add_template(ReplayStage& stage) try {
        if (!state_.contains("template_from")) return;
        if (!images_.contains("template")) {
            if (state_["template_from"] < run_.at("first_frame")) {
                doubt(
                    "The recording began while the motion template was growing, so the first shifts may "
                    "differ "
                    "from the live run's.");
            }
            return;
        }
        std::shared_ptr<const Image>& image = templates_[images_["template"]];
        if (!image) {
            auto saved = read_image(*open_source({.location = images_["template"]}));
            if (!saved) throw Error(images_["template"] + " has no image.");
            image = std::make_shared<const Image>(std::move(saved->image));
        }
        stage.saved_template = SavedTemplate{image, stage.process};
    } catch (const Error& error) {
        doubt(fmt::format("The live run's motion template is lost, so one is made of the recorded frames. {}",
                          error.what()));
    }

    /// Of the reasons why a plain replay differs, names those that hold for this one too.
    void doubt_exactness() {
        const auto said = run_.at("replay_differs_because").get<std::vector<std::string>>();
        const auto says = [&](const char* reason) { return std::ranges::count(said, reason) > 0; };
        std::vector<std::string> reasons;
        for (const char* reason :
             {"the recording was not finished", "the recorder lost frames", "playback jumped"}) {
            if (says(reason)) reasons.emplace_back(reason);
        }
        const bool lists_baselines = run_.contains("baseline");
        if (says("the time-lapse left frames out") && (has_history_ || !lists_baselines))
            reasons.emplace_back("the time-lapse left frames out");
        if (run_.value("history_from", run_.at("first_frame")) < run_.at("first_frame"))
            reasons.emplace_back("its first results drew on frames from before the recording");
        if (replay_.stages.front().traces.baseline && run_.at("first_frame") > 0)
            reasons.emplace_back("the traces' baseline may have begun before the recording");
        if (!lists_baselines && says("the history did not begin with the recording"))
            reasons.emplace_back(
                "the Ringscope that recorded it did not save its baseline or when that was set");
        if (!run_.contains("unprocessed_frames") && says("processing dropped frames"))
            reasons.emplace_back("the frames that processing dropped are not listed");
        if (!reasons.empty())
            doubt(fmt::format("The results may differ from the live run's, because {}.",
                              fmt::join(reasons, " and ")));
    }

    const std::filesystem::path folder_;
    const RunDocument run_;
    const FramePositions positions_;
    RunDocument state_;                          ///< The members that the changes patch.
    std::map<std::string, std::string> images_;  ///< The recording's own copy of the "dark" and so on.
    std::map<std::string, std::shared_ptr<const Image>> templates_;  ///< By file.
    bool has_history_ = false;
    Replay replay_;
};

}  // namespace

std::optional<RecordedRun> read_replay(const std::filesystem::path& path, const OptionValues& chosen) {
    if (StackMark::of(path) != StackMark{true, 0}) return std::nullopt;
    // The other files lie beside the real one, not beside a link to it.
    const std::filesystem::path first = canonical(path);
    const std::string cannot = fmt::format("Cannot open {} as recorded, because {}", path.string(),
                                           run_json_path(first).filename().string());
    const std::optional<RunFacts> facts = read_run_json(run_json_path(first));
    if (!facts) throw Error(cannot + " is missing or damaged.");
    const int pages = pages_per_frame(facts->channels, chosen);
    try {
        RecordedRun run = ReplayReader(first, pages).read();
        run.channels = facts->channels;
        return run;
    } catch (const RunDocument::exception& error) {
        throw Error(fmt::format("{} is damaged: {}.", cannot, error.what()));
    } catch (const Error& error) {
        throw Error(fmt::format("{} has settings that cannot be used. {}", cannot, error.what()));
    }
}

}  // namespace ringscope
