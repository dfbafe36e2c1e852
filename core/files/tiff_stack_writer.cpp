#include "core/files/tiff_stack_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ringscope {

TiffStackWriter::TiffStackWriter(OutputPath first, const StackOptions& options)
    : first_(std::move(first)), options_(options) {}

std::size_t TiffStackWriter::append(std::span<const ImageView> pages) {
    const FrameFormat& format = pages.front().format;
    if (format_ && (format.size != format_->size || format.pixel.type != format_->pixel.type)) {
        throw Error(fmt::format("Cannot go on with {}: its frames changed from {}x{} {} to {}x{} {}.",
                                first_.now().string(), format_->size.width, format_->size.height,
                                name_of(format_->pixel.type), format.size.width, format.size.height,
                                name_of(format.pixel.type)));
    }
    format_ = format;
    if (!part_ || part_->room(options_.part_bytes) == 0) begin_part();
    const std::size_t count = std::clamp<std::size_t>(part_->room(options_.part_bytes),
                                                      options_.calibration.channels, pages.size());
    part_->append(pages.first(count));
    return count;
}

void TiffStackWriter::begin_part() {
    finish();
    const int next = part_index_ + 1;
    part_.emplace(first_.beside(part_path(first_.name(), next)), options_.overwrite, *format_,
                  options_.calibration, StackMark{options_.recording, next});
    if (next == 0 && options_.overwrite) {
        for (const auto& stale : later_parts_of(first_.now())) {
            std::error_code failure;
            if (remove(stale, failure); failure) throw write_error(stale, failure.value());
        }
    }
    part_index_ = next;
    name_synced_ = false;
}

void TiffStackWriter::check_still_there() {
    if (part_) part_->file().check_still_there();
    for (int part = 0; part < part_index_; ++part) {
        const OutputPath earlier = first_.beside(part_path(first_.name(), part));
        if (!earlier.exists()) throw FileGone(earlier.now());
    }
}

void TiffStackWriter::start_writeback() {
    if (part_) part_->file().start_writeback();
}

void TiffStackWriter::sync() {
    if (!part_) return;
    part_->file().sync();
    if (!std::exchange(name_synced_, true)) first_.sync_folder();
}

void TiffStackWriter::finish() {
    if (!part_) return;
    part_->complete();
    if (options_.recording) sync();
    check_still_there();
    part_->file().close();
    part_.reset();
}

}  // namespace ringscope
