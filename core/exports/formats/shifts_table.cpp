#include "core/exports/table_format.h"

namespace ringscope {
namespace {

class ShiftsTable final : public TableFormat {
public:
    ShiftsTable(const OutputPath& path, bool overwrite) : TableFormat(path, overwrite) {
        table().plain("frame,time_s,dx,dy,score,at_limit").next_row();
    }

    void take(const FrameResult& result) override {
        const Measurements& frame = result.measurements;
        table().integer(frame.stamp.number).seconds(frame.stamp.time);
        if (const auto& shift = frame.shift) {
            table().number(shift->dx).number(shift->dy).number(shift->score);
        } else {
            table().plain(",,");
        }
        table().integer(frame.shift && frame.shift->at_limit ? 1 : 0).end_row();
    }
};

}  // namespace

std::unique_ptr<ExportFormat> make_shifts_table(const OutputPath& path, bool overwrite) {
    return std::make_unique<ShiftsTable>(path, overwrite);
}

}  // namespace ringscope
