#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/frame/format.h"
#include "core/frame/frame.h"

namespace ringscope {

class CameraControls;

/// Which of a file's channels, stage positions and focal planes is played.
struct ShownSeries {
    int channel = 0;
    int stage = 0;
    int plane = 0;
    bool operator==(const ShownSeries&) const = default;
};

struct SourceInfo {
    std::string name;  ///< For the title bar and the exports: a file's name, a camera's model.
    FrameFormat format;
    std::optional<std::int64_t> frames;
    std::optional<double> fps;
    std::optional<double> pixel_size_um;  ///< A pixel's width.
    double pixel_aspect = 1;              ///< A pixel's height over its width.
    int channels = 1;                     ///< Channels that `--channel` chooses among.
    int positions = 1;  ///< What `--position` chooses among: `stages`, or see PositionRule in files/axes.h.
    int stages = 1;     ///< Stage positions and tiles.
    int planes = 1;     ///< Focal planes that `--plane` chooses among.
    ShownSeries shown;
    bool live = false;  ///< Frames come whether or not they are read, so they can be dropped.
    bool seekable = false;
    int slots_held = 0;  ///< Slots that the source keeps between reads, queued in a camera's driver.
    std::optional<int> stated_maximum;  ///< The largest value that a camera says it sends.
    /// With several channels, a frame is one whole set of them, and these say where each lies in it. They
    /// have one size. Empty with one channel.
    std::vector<Rect> channel_areas;
    /// Above 1, the channels came as frames of their own, the set's members, and lie from top to bottom.
    /// `frames` and `fps` count sets all the same.
    int frames_per_set = 1;
    /// A live source whose sender waits while its frames are not read, so that none needs to be dropped.
    bool can_wait = false;

    Size channel_size() const { return channel_areas.empty() ? format.size : channel_areas.front().size(); }
    /// Of a frame as the camera sent it, which is how it is recorded.
    FrameFormat member_format() const {
        return {{format.size.width, format.size.height / frames_per_set}, format.pixel};
    }
    bool drops_frames() const { return live && !can_wait; }
    std::optional<double> pixel_height_um() const {
        return pixel_size_um ? std::optional(*pixel_size_um * pixel_aspect) : std::nullopt;
    }
    /// The area of a pixel that was binned from `bin` × `bin` of the source's.
    std::optional<double> pixel_area_um2(int bin = 1) const {
        if (!pixel_size_um) return std::nullopt;
        const double width_um = *pixel_size_um * bin;
        return width_um * width_um * pixel_aspect;
    }
    bool operator==(const SourceInfo&) const = default;
};

/// Where a source gets the memory for a frame: a ring slot, the recorder's pool or scratch memory.
class SlotSupply {
public:
    virtual ~SlotSupply() = default;
    /// A slot of exactly the source's current format.bytes(). For a live source it never waits.
    virtual FrameLease take() = 0;
};

/// No frame came in time, or a stop was requested. Read again.
struct NoFrame {
    enum class Reason : std::uint8_t { not_yet, waiting_for_trigger, waiting_for_sender, stalled, unplugged };
    Reason reason = Reason::not_yet;
    Clock::duration retry_in{};  ///< A source that did not wait itself says how long its reader should.
};

/// info() has changed, and later frames need slots of the new size. The source holds no old slot.
struct FormatChanged {};

struct EndOfSource {};

using ReadResult = std::variant<Frame, NoFrame, FormatChanged, EndOfSource>;

/// Anything that delivers frames. One thread at a time, which is never the GUI's.
class Source {
public:
    virtual ~Source() = default;

    virtual const SourceInfo& info() const = 0;

    /// Writes the next frame straight into a slot from `slots`, and fills its whole stamp. A live source
    /// returns within about 200 ms, frame or not, and finds its camera again by itself. Throws Error.
    virtual ReadResult read(SlotSupply& slots, const std::stop_token& stop) = 0;

    /// Where a set has several members, a read takes in one at most, and returns NoFrame until the set is
    /// complete. This is the member that the last read took in, whether or not its set will be. Its pixels
    /// may lie in the set's slot, so drop it before the next read and before passing the set on.
    virtual std::optional<Frame> take_member() { return std::nullopt; }

    /// Makes `frame` the next one read. Only if info().seekable.
    virtual void seek(std::int64_t /*frame*/) {}

    /// The camera's controls, or null. They live as long as the source, and share its thread.
    virtual CameraControls* controls() { return nullptr; }

    /// What the user should know and has not been told yet, such as a truncated file. A sentence each.
    virtual std::vector<std::string> take_notices() { return std::exchange(notices_, {}); }

protected:
    void add_notice(std::string sentence) { notices_.push_back(std::move(sentence)); }

private:
    std::vector<std::string> notices_;
};

}  // namespace ringscope
