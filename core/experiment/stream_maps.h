#pragma once

#include "core/experiment/map_sink.h"
#include "core/experiment/stream.h"

namespace ringscope {

/// The Maps of a stream's present source and processing. Live, they grow as frames come. A file is run whole
/// in the background, wherever the playback is. One thread at a time.
class StreamMaps {
public:
    explicit StreamMaps(Stream& stream) : stream_(stream) {}
    ~StreamMaps() { stop(); }

    /// Call a few times a second, with what is wanted now: nothing, or a projection and perhaps the
    /// stretches. Gathering starts anew if it lacks any of that, and ends if nothing is wanted. A whole
    /// file's maps are kept until its processing changes.
    void update(std::optional<ProjectionKind> kind, bool with_stretches);
    /// Forgets the frames so far.
    void restart() { stop(); }

    /// Null until there are any.
    const std::shared_ptr<const Maps>& maps() const { return maps_; }
    bool is_whole_file() const { return is_whole_file_; }
    bool is_reading_file() const { return is_reading_file_; }
    /// Why there are no maps, or why they lack the end of the file.
    const std::string& failure() const { return failure_; }

private:
    void start(const MapWishes& wishes, const std::optional<Route>& route);
    void stop();

    Stream& stream_;
    Settings subject_;
    std::uint64_t generation_ = 0;
    bool is_whole_file_ = false;
    bool is_reading_file_ = false;
    MapWishes wishes_;
    std::shared_ptr<MapSink> sink_;
    std::shared_ptr<const Maps> maps_;
    std::future<std::string> scan_;
    std::string failure_;
    Worker worker_{"maps"};
};

}  // namespace ringscope
