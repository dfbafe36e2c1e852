#include "core/pipeline/image_files.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/frame/mean_image.h"
#include "core/sources/formats/dataset_location.h"
#include "core/sources/read_image.h"

namespace ringscope {
namespace {

/// Beyond this a float can no longer count the frames of a mean.
constexpr std::int64_t max_reference_frames = std::int64_t{1} << 24;

std::optional<StampedImage> next_image(Source& source, const std::stop_token& stop) {
    if (stop.stop_requested()) throw Error(fmt::format("Reading {} was interrupted.", source.info().name));
    return read_image(source);
}

void require_same_size(const Image& frame, Size size) {
    if (frame.format.size != size) throw Error("The frames have no mean, because their size changes.");
}

/// Reads the whole file, which finds its faults and its notices. The result holds the first frame, and
/// `visit` gets each later one.
LoadedFile read_through(Source& source, const std::stop_token& stop,
                        const std::function<void(const Image&)>& visit) {
    std::optional<StampedImage> first = next_image(source, stop);
    if (!first) throw Error(fmt::format("{} has no frames.", source.info().name));
    const Size size = first->image.format.size;
    while (const auto frame = next_image(source, stop)) {
        require_same_size(frame->image, size);
        visit(frame->image);
    }
    return {size, std::make_shared<const Image>(std::move(first->image)), nullptr, source.take_notices()};
}

Error beyond_the_end(std::int64_t first, std::int64_t last, const Source& source, std::int64_t frames) {
    return Error(fmt::format("The reference frames:{}-{} goes beyond {}, whose last frame is {}.", first,
                             last, source.info().name, frames - 1));
}

ReferenceFrames frames_of_file(const FileOpener& open, Size size, std::int64_t first, std::int64_t last,
                               const std::stop_token& stop) {
    if (last - first >= max_reference_frames)
        throw Error(fmt::format("A reference may have at most {} frames.", max_reference_frames));
    const auto read = [=](std::int64_t from, const FrameVisitor& visit) {
        const std::unique_ptr<Source> source = open();
        const std::int64_t start = source->info().seekable ? from : 0;
        if (start > 0) source->seek(start);
        for (std::int64_t number = start; number <= last; ++number) {
            const auto frame = next_image(*source, stop);
            if (!frame) throw beyond_the_end(first, last, *source, number);
            require_same_size(frame->image, size);
            if (number >= from) visit(frame->image.view(), frame->stamp);
        }
    };
    return {.first = first, .count = static_cast<int>(last - first + 1), .read = read};
}

}  // namespace

FileOpener image_file_opener(std::function<std::unique_ptr<Source>(const SourceSettings&)> open,
                             SourceSettings wanted) {
    return [open = std::move(open), wanted = std::move(wanted)] {
        std::error_code status;
        DatasetLocation location = DatasetLocation::of(wanted.location);
        location.file = std::filesystem::canonical(location.file, status);
        SourceSettings where{.location = location.text()};
        if (status) throw Error(status.message() + ".");
        std::unique_ptr<Source> stack = open(where);
        if (stack->info().live) throw Error("It is not an image file.");
        const SourceInfo& info = stack->info();
        if (info.channels > 1) where.channel = wanted.channel;
        if ((wanted.plane ? info.stages : info.positions) > 1) where.position = wanted.position;
        if (info.planes > 1) where.plane = wanted.plane;
        return where.channel || where.position || where.plane ? open(where) : std::move(stack);
    };
}

LoadedFile load_mean(const FileOpener& open, const std::stop_token& stop) {
    MeanImage sum;
    LoadedFile loaded = read_through(*open(), stop, [&](const Image& frame) { sum.add(frame.view()); });
    if (sum.frames() == 0) return loaded;
    sum.add(loaded.image->view());
    loaded.image = std::make_shared<const Image>(sum.mean());
    return loaded;
}

LoadedFile load_stack(const FileOpener& open, const std::string& error_prefix, const std::stop_token& stop) {
    std::int64_t last = 0;
    LoadedFile loaded = read_through(*open(), stop, [&](const Image&) { ++last; });
    if (last == 0) return loaded;
    ReferenceFrames frames = frames_of_file(open, loaded.size, 0, last, stop);
    frames.read = [read = frames.read, error_prefix](std::int64_t from, const FrameVisitor& visit) {
        try {
            read(from, visit);
        } catch (const DeviceError&) {
            throw;
        } catch (const Error& error) {
            throw Error(error_prefix + error.what());
        }
    };
    loaded.image = nullptr;
    loaded.frames = std::make_shared<const ReferenceFrames>(std::move(frames));
    return loaded;
}

LoadedFile load_range(const FileOpener& open, std::int64_t first, std::int64_t last,
                      const std::stop_token& stop) {
    const std::unique_ptr<Source> source = open();
    const SourceInfo& info = source->info();
    if (info.frames && last >= *info.frames) throw beyond_the_end(first, last, *source, *info.frames);
    ReferenceFrames frames = frames_of_file(open, info.format.size, first, last, stop);
    frames.from_source = true;
    frames.read_start = [open, size = info.format.size, stop](int count, const FrameVisitor& visit) {
        frames_of_file(open, size, 0, count - 1, stop).read(0, visit);
    };
    return {.size = info.format.size, .frames = std::make_shared<const ReferenceFrames>(std::move(frames))};
}

}  // namespace ringscope
