#include "core/exports/event_tables.h"
#include "core/exports/export_format.h"
#include "core/traces/trace_collector.h"

namespace ringscope {
namespace {

/// An event's threshold and prominence depend on the whole trace, so the table is written at the end.
class EventTableFormat final : public ExportFormat {
public:
    EventTableFormat(const OutputPath& path, bool overwrite, WriteEventTable* write)
        : table_(path, overwrite), write_(write) {}

    void note_change(const Provenance& provenance) override {
        collector_.note_change(provenance);
        last_ = provenance;
    }
    void take(const FrameResult& result) override { collector_.take(result.measurements); }
    void flush() override { table_.file().check_still_there(); }
    void finish() override {
        const TraceSet set = collector_.traces(TraceCollector::BaselineFrames::empty);
        write_(table_, set, last_);
        table_.close();
        saved_ = std::ssize(set.frames);
    }
    std::int64_t saved() const override { return saved_; }

private:
    CsvFile table_;
    WriteEventTable* write_;
    TraceCollector collector_;
    Provenance last_;
    std::int64_t saved_ = 0;
};

}  // namespace

std::unique_ptr<ExportFormat> make_events_table(const OutputPath& path, bool overwrite) {
    return std::make_unique<EventTableFormat>(path, overwrite, write_events);
}

std::unique_ptr<ExportFormat> make_summary_table(const OutputPath& path, bool overwrite) {
    return std::make_unique<EventTableFormat>(path, overwrite, write_summary);
}

}  // namespace ringscope
