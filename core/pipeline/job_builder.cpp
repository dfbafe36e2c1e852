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
#include "core/settings/value_text.h"
#include "core/sources/formats/dataset_location.h"

namespace ringscope {
namespace {

/// A dark, a flat, a template and a reference, for the job in force and for one that is being tried.
constexpr std::size_t cached_job_images = 8;

void check_recipe_geometry(const Recipe& recipe) {
    const Size frame = recipe.source.size;
    if (const auto crop = recipe.crop;
        crop && (crop->width > frame.width - crop->x || crop->height > frame.height - crop->y)) {
        throw Error(fmt::format("The crop {} does not lie inside the frame of {}.", value_text(*crop),
                                value_text(frame)));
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

}  // namespace

BuiltJob JobBuilder::build(const Settings& settings, const SourceInfo& source) {
    check_settings(settings);
    notices_ = settings.replay ? settings.replay->notices() : std::vector<std::string>();
    Job job{
        .recipe = recipe_for(settings, source), .display = settings.display, .transfer = settings.transfer};
    const char* default_map = info_of(job.recipe.operation).is_signed ? "diverging" : "grey";
    job.colours = load_colour_map(settings.display.lut.empty() ? default_map : settings.display.lut);
    job.masks = masks_for(settings.rois, job.recipe.result_format().size);
    job.goal = source.live ? RouteGoal::latency : RouteGoal::throughput;
    if (source.live) job.follow_interval = Seconds(0.25);
    add_baseline_notice(job.recipe, source, notices_);
    for (std::string& text : motion_notices(job.recipe, source, settings.source.location))
        notices_.push_back(std::move(text));
    add_saturation_notice(settings.display.saturation, source, notices_);
    add_mask_notice(settings.rois, job, notices_);
    trace_masks_.add_to(job, mask_size_, settings, source, notices_);
    return {std::move(job), std::exchange(notices_, {})};
}

Recipe JobBuilder::recipe_for(const Settings& settings, const SourceInfo& source) {
    const ProcessSettings& process = settings.process;
    const Size size = source.format.size;
    Recipe recipe = outline_of(process, source);
    check_recipe_geometry(recipe);
    if (!process.dark_file.empty())
        recipe.dark = image_file(process.dark_file, "dark frame", true, settings, size).image;
    if (!process.flat_file.empty())
        recipe.flat = image_file(process.flat_file, "flat field", true, settings, size).image;
    if (const std::string file = template_file(process); recipe.motion && !file.empty())
        recipe.motion->template_image = image_file(file, "template", true, settings, size).image;
    if (recipe.reference.kind == Reference::Kind::image) recipe.reference = reference_for(settings, source);
    return recipe;
}

Reference JobBuilder::reference_for(const Settings& settings, const SourceInfo& source) {
    const ReferenceSettings& wanted = settings.process.reference.value();
    if (wanted.kind == ReferenceSettings::Kind::file) {
        const LoadedFile file = image_file(wanted.file, "reference", false, settings, source.format.size);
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

LoadedFile JobBuilder::image_file(const std::string& file, std::string_view what, bool as_mean,
                                  const Settings& settings, Size size) {
    const std::string cannot_use = fmt::format("Cannot use {} as the {}. ", file, what);
    const SourceSettings where{.location = file,
                               .channel = settings.source.channel,
                               .position = settings.source.position,
                               .plane = settings.source.plane};
    const FileOpener open = image_file_opener(
        [opener = open_, stop = stop_](const SourceSettings& at) { return opener(at, stop); }, where);
    try {
        LoadedFile loaded = cached({.source = where, .as_mean = as_mean}, [&] {
            return as_mean ? load_mean(open, stop_) : load_stack(open, cannot_use, stop_);
        });
        for (const std::string& text : loaded.notices)
            notices_.push_back(fmt::format("The {}: {}", what, text));
        if (loaded.size == size) return loaded;
        throw Error(fmt::format("It is {}, and the frames are {} before any crop.", value_text(loaded.size),
                                value_text(size)));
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
        if (images_.size() > cached_job_images) images_.pop_back();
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
