#pragma once

#include "core/experiment/stream.h"
#include "core/loop/links.h"

namespace ringscope {

/// Fires the trigger of a stream's settings, and turns the bytes of a serial line into markers. A stream
/// without one, such as that of a file's export in the background, never fires.
///
/// Every firing becomes a marker. It is sent only while links() has an output, and opening another source
/// takes that output away.
class ClosedLoop {
public:
    using MarkOthers = std::function<void(const std::string& label)>;

    /// Make it before the stream's first settings. `mark_others` marks the experiment's other streams, from
    /// any thread, for as long as `stream` runs.
    ClosedLoop(Stream& stream, const MarkOthers& mark_others);
    ~ClosedLoop() { links_->finish(); }
    ClosedLoop(const ClosedLoop&) = delete;
    ClosedLoop& operator=(const ClosedLoop&) = delete;

    Links& links() const { return *links_; }

private:
    std::shared_ptr<Links> links_;
};

/// Why the trigger has no trace to watch under these settings; empty if it has one, or if there is none.
std::string missing_trigger_trace(const Settings& settings);

}  // namespace ringscope
