#include "core/pipeline/job_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/pipeline/motion_cautions.h"
#include "core/pipeline/recipe_outline.h"
#include "core/replay/replay.h"
#include "core/rois/roi_mask.h"
#include "core/settings/motion_settings.h"
#include "core/settings/option_table.h"
#include "core/settings/per_channel.h"
#include "core/settings/value_text.h"
#include "core/sources/formats/dataset_location.h"

namespace ringscope {
namespace {

/// A dark, a flat, a template and a reference for each channel, for the job in force and for one that is
/// being tried.
constexpr std::size_t cached_job_images = 8;
constexpr std::int64_t sets_for_alignment = 30;

void check_recipe_geometry(const Recipe& recipe) {
    const Size frame =
        recipe.channel_areas.empty() ? recipe.source.size : recipe.channel_areas.front().size();
    if (const auto crop = recipe.crop;
        crop && (crop->width > frame.width - crop->x || crop->height > frame.height - crop->y)) {
        throw Error(fmt::format("The crop {} does not lie inside {} of {}.", value_text(*crop),
                                recipe.channel_areas.empty() ? "the frame" : "a channel", value_text(frame)));
    }
    const Size cropped = recipe.cropped_format().size;
    if (recipe.bin > std::min(cropped.width, cropped.height)) {
        throw Error(
            fmt::format("Binning by {} leaves no pixel of {}. Bin less.", recipe.bin, value_text(cropped)));
    }
}

void add_baseline_notice(const Recipe& recipe, const SourceInfo& source, std::vector<std::string>& notices) {
    if (source.frames && recipe.baseline_frames() > *source.frames) {
        notices.push_back(fmt::format("The baseline needs {} frames and {} has {}, so it is never complete.",
                                      recipe.baseline_frames(), source.name, *source.frames));
    }
}

void add_saturation_notice(std::optional<int> level, const SourceInfo& source,
                           std::vector<std::string>& notices) {
    const std::optional<Range> sensor = source.format.pixel.sensor_range();
    if (level && !sensor) {
        notices.emplace_back("The saturation level is ignored, because saturation is not counted in floats.");
    } else if (level && *level > sensor->hi) {
        notices.push_back(fmt::format("The saturation level {} is above {}'s largest value, so {} is used.",
                                      *level, name_of(source.format.pixel), sensor->hi));
    } else if (!level && sensor && source.stated_maximum && *source.stated_maximum < sensor->hi) {
        notices.push_back(
            fmt::format("{} says that its values end at {}. Set the saturation level to that, or no "
                        "pixel will count as saturated.",
                        source.name, *source.stated_maximum));
    }
}

void add_mask_notice(const std::vector<Roi>& rois, const Job& job, std::vector<std::string>& notices) {
    const auto is_empty = [](const RoiMask& mask) { return mask.empty(); };
    const auto count = std::ranges::count_if(job.masks, is_empty);
    if (count == 0) return;
    const Roi& first = rois.at(std::ranges::find_if(job.masks, is_empty) - job.masks.begin());
    notices.push_back(fmt::format("No pixel of the {} result lies in the ROI \"{}\"{}.",
                                  value_text(job.recipe.result_format().size), first.name,
                                  count > 1 ? fmt::format(", nor in {} more", count - 1) : ""));
}

void add_channel_notices(const Settings& settings, const Recipe& recipe, std::vector<std::string>& notices) {
    const ProcessSettings& process = settings.process;
    if (recipe.channel_count() == 1) {
        if (process.combination != Combination::merge || process.alignment)
            notices.emplace_back("There is one channel, so --combine and --align have no effect.");
    } else if (!recipe.merges() && (!settings.display.ranges.empty() || !settings.display.luts.empty())) {
        notices.emplace_back(
            "These channels make one picture, so the last value of --range and of --lut holds.");
    }
}

void add_display(const Settings& settings, Job& job) {
    job.display = job.recipe.merges() ? settings.display : display_of(settings, 0);
    job.colours = colours_of(settings, 0);
    for (int channel = 0; job.recipe.merges() && channel < job.recipe.channel_count(); ++channel)
        job.merged_colours.push_back(colours_of(settings, channel));
}

SourceSettings image_beside(const SourceSettings& source, const std::string& file) {
    return {.location = file, .channel = source.channel, .position = source.position, .plane = source.plane};
}

}  // namespace

BuiltJob JobBuilder::build(const Settings& settings, const SourceInfo& source) {
    check_settings(settings);
    notices_ = settings.replay ? settings.replay->notices() : std::vector<std::string>();
    channels_ = std::max<std::size_t>(source.channel_areas.size(), 1);
    if (channels_ > 1) check_channel_count(settings, static_cast<int>(channels_));
    Job job{.recipe = recipe_for(settings, source), .transfer = settings.transfer};
    add_display(settings, job);
    add_channel_notices(settings, job.recipe, notices_);
    job.masks = masks_for(settings.rois, job.recipe.result_format().size);
    job.goal = source.live ? RouteGoal::latency : RouteGoal::throughput;
    if (source.live) job.follow_interval = Seconds(0.25);
    add_baseline_notice(job.recipe, source, notices_);
    for (std::string& text : motion_notices(job.recipe, source, settings.source.location))
        notices_.push_back(std::move(text));
    add_saturation_notice(settings.display.saturation, source, notices_);
    add_mask_notice(settings.rois, job, notices_);
    trace_masks_.add_to(job, mask_size_, settings, source, notices_);
    const bool is_measured = !job.recipe.alignment.empty() && settings.process.alignment->typed.empty();
    SharedImage first_sets = is_measured && source.seekable ? mean_of_first_sets(settings.source) : nullptr;
    return {std::move(job), std::exchange(notices_, {}), std::move(first_sets)};
}

Recipe JobBuilder::recipe_for(const Settings& settings, const SourceInfo& source) {
    Recipe recipe = outline_of(settings.process, source);
    check_recipe_geometry(recipe);
    recipe.dark =
        mean_image([](const ProcessSettings& own) { return own.dark_file; }, "dark frame", settings, recipe);
    recipe.flat =
        mean_image([](const ProcessSettings& own) { return own.flat_file; }, "flat field", settings, recipe);
    if (recipe.motion)
        recipe.motion->template_image = mean_image(template_file, "template", settings, recipe);
    if (recipe.reference.kind == Reference::Kind::image) recipe.reference = reference_for(settings, source);
    return recipe;
}

Reference JobBuilder::reference_for(const Settings& settings, const SourceInfo& source) {
    const ReferenceSettings& wanted = settings.process.reference.value();
    if (wanted.kind == ReferenceSettings::Kind::file) {
        SourceSettings where = image_beside(settings.source, wanted.file);
        if (channels_ > 1)
            where.channels = settings.source.channels.value_or(ChannelLayout{.listed = {0, 1}});
        const LoadedFile file = image_file(where, "reference", false, source.format.size);
        return {file.image ? Reference::Kind::image : Reference::Kind::frames, 1, file.image, file.frames};
    }
    if (source.live) {
        throw Error(fmt::format("The reference {} is for files, and {} is live. Use first:N.",
                                value_text(wanted), source.name));
    }
    SourceSettings whole = settings.source;
    whole.frames.reset();
    whole.pixel_size_um.reset();
    const FileOpener open = [opener = open_, whole, stop = stop_] { return opener(whole, stop); };
    const LoadedFile range = cached({.source = whole, .frames = wanted}, [&] {
        return load_range(open, wanted.first_frame, wanted.last_frame, stop_);
    });
    if (range.size != source.format.size) {
        throw Error(
            fmt::format("The reference {} differs in size from the frames that follow.", value_text(wanted)));
    }
    return {.kind = Reference::Kind::frames, .frames = range.frames};
}

SharedImage JobBuilder::mean_image(std::string (*file_of)(const ProcessSettings&), std::string_view what,
                                   const Settings& settings, const Recipe& recipe) {
    const std::string file = file_of(settings.process);
    const Size size = recipe.source.size;
    if (file.empty()) return nullptr;
    if (channels_ == 1) return image_file(image_beside(settings.source, file), what, true, size).image;
    std::vector<SharedImage> parts;
    for (int channel = 0; channel < recipe.channel_count(); ++channel) {
        SourceSettings where = image_beside(settings.source, file_of(of_channel(settings.process, channel)));
        where.channel = file_channel_for(settings, channel);
        parts.push_back(image_file(where, what, true, size, recipe.channel_areas.front().size()).image);
    }
    return set_images_.composed(parts, recipe);
}

SharedImage JobBuilder::mean_of_first_sets(SourceSettings source) {
    source.frames = sets_for_alignment;
    source.pixel_size_um.reset();
    const FileOpener open = [&] { return open_(source, stop_); };
    return cached({.source = source, .as_mean = true}, [&] { return load_mean(open, stop_); }).image;
}

LoadedFile JobBuilder::image_file(const SourceSettings& where, std::string_view what, bool as_mean, Size size,
                                  std::optional<Size> channel_size) {
    const std::string cannot_use = fmt::format("Cannot use {} as the {}. ", where.location, what);
    const auto open_at = [opener = open_, stop = stop_](const SourceSettings& at) {
        return opener(at, stop);
    };
    const FileOpener open =
        where.channels ? set_file_opener(open_at, where, size) : image_file_opener(open_at, where);
    try {
        LoadedFile loaded = cached({.source = where, .as_mean = as_mean}, [&] {
            return as_mean ? load_mean(open, stop_) : load_stack(open, cannot_use, stop_);
        });
        for (const std::string& text : loaded.notices) {
            std::string notice = fmt::format("The {}: {}", what, text);
            if (std::ranges::count(notices_, notice) == 0) notices_.push_back(std::move(notice));
        }
        if (loaded.size == size || loaded.size == channel_size) return loaded;
        throw Error(fmt::format("It is {}, and the {} are {} before any crop.", value_text(loaded.size),
                                channel_size ? "channels" : "frames",
                                value_text(channel_size.value_or(size))));
    } catch (const Error& error) {
        throw Error(cannot_use + error.what());
    }
}

LoadedFile JobBuilder::cached(Origin origin, const std::function<LoadedFile()>& load) {
    std::error_code not_a_file;
    origin.modified =
        std::filesystem::last_write_time(DatasetLocation::of(origin.source.location).file, not_a_file);
    if (const auto found = std::ranges::find(images_, origin, &Loaded::origin); found != images_.end()) {
        images_.splice(images_.begin(), images_, found);
    } else {
        images_.push_front({origin, load()});
        while (images_.size() > cached_job_images * channels_) images_.pop_back();
    }
    return images_.front().file;
}

std::vector<RoiMask> JobBuilder::masks_for(const std::vector<Roi>& rois, Size size) {
    if (std::exchange(mask_size_, size) != size) masks_.clear();
    std::vector<RoiMask> masks;
    masks.reserve(rois.size());
    for (std::size_t i = 0; i < rois.size(); ++i) {
        if (i == masks_.size()) masks_.push_back({rois[i], mask_of(rois[i], size)});
        if (masks_[i].roi != rois[i]) masks_[i] = {rois[i], mask_of(rois[i], size)};
        masks.push_back(masks_[i].mask);
    }
    return masks;
}

}  // namespace ringscope
