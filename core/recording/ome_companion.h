#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/files/output_path.h"
#include "core/sources/source.h"

namespace ringscope {

/// run.companion.ome: the OME-XML that tells Bio-Formats which page of which part is which channel and time
/// point, with the pixel size and each page's time. The TIFFs do not mention it.
///
/// Where a page is one channel of a set, it names only the pages of complete sets.
class OmeCompanion {
public:
    /// Bio-Formats holds the whole document in memory. A longer recording states only its interval.
    static constexpr std::size_t most_timed_pages = 100'000;

    /// `interval` is the nominal time between two frames or sets, if there is one.
    OmeCompanion(SourceInfo source, std::optional<Seconds> interval);

    /// Each page of the recording, in order.
    void add_page(const FrameStamp& stamp, Seconds unix_time, int part, std::int64_t page);
    /// Writes it beside `first_part` in one step, unless there is no complete set. Throws Error.
    void save(const OutputPath& first_part) const;

private:
    struct Page {
        int part = 0;
        std::int64_t page = 0;
        std::optional<Seconds> time;
    };
    /// Pages that follow one another in one part.
    struct Run {
        int part = 0;
        std::int64_t first_page = 0;
        std::int64_t count = 0;
    };
    class Document;

    void add_complete_set();

    SourceInfo source_;
    std::optional<Seconds> interval_;
    std::optional<Seconds> started_;  ///< In Unix time.
    std::optional<Seconds> origin_;   ///< The source's time of the first page.
    std::vector<Page> growing_set_;
    std::int64_t growing_cycle_ = 0;
    std::vector<Run> runs_;
    std::vector<std::optional<Seconds>> times_;
    std::optional<Seconds> last_set_time_;
    std::int64_t sets_ = 0;
};

}  // namespace ringscope
