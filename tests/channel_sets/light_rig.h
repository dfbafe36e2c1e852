#pragma once

#include "core/experiment/stream.h"
#include "core/settings/option_table.h"
#include "tests/engine/fakes.h"
#include "tests/support/files.h"

namespace ringscope::test {

/// One frame that reaches Ringscope. Its pixels say which exposure it is, and exposure k had light k mod N.
struct Exposure {
    int number = 0;
    std::optional<std::uint64_t> counter;
    bool after_unplug = false;
    std::optional<double> time_s;  ///< Empty: a tenth of a second for each exposure.
};

/// Exposures `first` to `last`, with a counter that starts at 0.
std::vector<Exposure> counted_exposures(int first, int last);

/// One frame as the pipeline got it.
struct SeenSet {
    std::int64_t number = 0;
    std::vector<int> exposures;  ///< By channel, after any swap.
    std::optional<Seconds> time;
    PhaseDoubt doubt;
};

std::vector<std::vector<int>> exposures_of(const std::vector<SeenSet>& sets);
/// Which exposure lies in `area`, or -1 if its pixels are not all of one.
int exposure_in(const ImageView& frame, const Rect& area);

struct Replayed {
    std::vector<SeenSet> sets;
    StreamStatus status;
    std::string notices;
};

/// A real stream with its recorder, between a camera that sends what it is told and a fake pipeline.
class LightRig {
public:
    struct Options {
        int channels = 2;  ///< 1 leaves `--channels` out.
        int slots_held = 0;
        SourceClock clock = SourceClock::camera;
        std::size_t recorder_bytes = std::size_t{4} << 20;
    };

    explicit LightRig(const Options& options);
    ~LightRig();

    /// Opens the camera.
    void start();
    void record(RecordingOptions options = {});
    void swap_channels();
    /// Returns once the recorder and the queue have had them all.
    void send(const std::vector<Exposure>& exposures);
    /// Waits after each for processing and the recorder, so that neither loses any.
    void send_slowly(const std::vector<Exposure>& exposures);
    /// Waits until every complete set has been processed or dropped, and the recorder's queue is empty.
    void settle();
    /// Ends the run, and returns what was processed.
    std::vector<SeenSet> finish();

    std::filesystem::path recording() const { return folder / "run.tif"; }
    Replayed replay(const OptionValues& typed = {}, bool as_recorded = true) const;

    TempDir folder;
    FakeDevice device;
    std::unique_ptr<Stream> stream;

private:
    struct Script;
    class Camera;
    class SetLog;

    Settings settings_;
    std::shared_ptr<Script> script_;
    std::shared_ptr<SetLog> log_;
};

}  // namespace ringscope::test
