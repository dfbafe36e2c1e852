#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <stop_token>
#include <string>
#include <vector>

#include "core/pipeline/channel_images.h"
#include "core/pipeline/image_files.h"
#include "core/pipeline/trace_masks.h"

namespace ringscope {

using SourceOpener = std::function<std::unique_ptr<Source>(const SourceSettings&, const std::stop_token&)>;

struct BuiltJob {
    Job job;
    std::vector<std::string> notices;  ///< What the user should know about these settings on this source.
    SharedImage first_sets;  ///< For `--align auto` on a file: the mean of its first sets of channels.
};

/// Makes jobs from settings. It keeps what it has loaded, so that an unchanged file keeps its address and
/// goes to the device only once. One thread at a time.
class JobBuilder {
public:
    explicit JobBuilder(SourceOpener open, std::stop_token stop = {})
        : open_(std::move(open)), stop_(std::move(stop)) {}

    /// It may read whole stacks. Job::capture_slots is left to the caller. Throws Error.
    BuiltJob build(const Settings& settings, const SourceInfo& source);
    /// Whether later jobs measure the whole frame if there is no ROI.
    void want_traces(bool wanted) { trace_masks_.are_wanted = wanted; }

private:
    /// What an image was made from.
    struct Origin {
        SourceSettings source;
        std::filesystem::file_time_type modified;
        std::optional<ReferenceSettings> frames;
        bool as_mean = false;
        bool operator==(const Origin&) const = default;
    };
    struct Loaded {
        Origin origin;
        LoadedFile file;
    };
    struct Mask {
        Roi roi;
        RoiMask mask;
    };

    Recipe recipe_for(const Settings& settings, const SourceInfo& source);
    /// For a reference that is a file or `frames:A-B`.
    Reference reference_for(const Settings& settings, const SourceInfo& source);
    /// The dark, flat or template that `file_of` names, of the source's size; null if it names none.
    SharedImage mean_image(std::string (*file_of)(const ProcessSettings&), std::string_view what,
                           const Settings& settings, const Recipe& recipe);
    /// `what` names the file in messages. With `as_mean`, a stack gives one image. It must have the size of
    /// the frames, or that of a channel if one is given.
    LoadedFile image_file(const SourceSettings& where, std::string_view what, bool as_mean, Size size,
                          std::optional<Size> channel_size = {});
    SharedImage mean_of_first_sets(SourceSettings source);
    LoadedFile cached(Origin origin, const std::function<LoadedFile()>& load);
    std::vector<RoiMask> masks_for(const std::vector<Roi>& rois, Size size);

    SourceOpener open_;
    std::stop_token stop_;
    std::list<Loaded> images_;  ///< The most recently used first.
    std::size_t channels_ = 1;
    SetImages set_images_;
    std::vector<Mask> masks_;
    Size mask_size_;
    TraceMasks trace_masks_;
    std::vector<std::string> notices_;
};

}  // namespace ringscope
