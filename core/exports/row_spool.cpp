#include "core/exports/row_spool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/folders.h"

namespace ringscope {
namespace {

constexpr std::size_t spool_block_bytes = std::size_t{256} << 10;

int open_nameless_file() {
    std::error_code reported_by_mkostemp;
    create_directories(cache_folder(), reported_by_mkostemp);
    std::string name = cache_folder() / "rows-XXXXXX";
    const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor >= 0) ::unlink(name.c_str());
    return descriptor;
}

}  // namespace

RowSpool::~RowSpool() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void RowSpool::append(std::span<const std::byte> record) {
    const std::scoped_lock lock(mutex_);
    if (failure_ == 0 && tail_.size() >= spool_block_bytes) spill();
    if (failure_ != 0) {
        ++missing_;
        return;
    }
    tail_.insert(tail_.end(), record.begin(), record.end());
}

void RowSpool::spill() {
    if (descriptor_ < 0) descriptor_ = open_nameless_file();
    const ssize_t written = descriptor_ < 0 ? -1
                                            : ::pwrite(descriptor_, tail_.data(), tail_.size(),
                                                       static_cast<off_t>(spilled_bytes_));
    if (written != std::ssize(tail_)) {
        failure_ = written < 0 ? errno : ENOSPC;
        return;
    }
    spilled_bytes_ += tail_.size();
    tail_.clear();
}

std::int64_t RowSpool::for_each(const std::function<void(std::span<const std::byte>)>& visit) const {
    std::unique_lock lock(mutex_);
    const int descriptor = descriptor_;
    const std::uint64_t spilled_bytes = spilled_bytes_;
    const std::vector<std::byte> tail = tail_;
    lock.unlock();

    const auto visit_all = [&](std::span<const std::byte> records) {
        for (; !records.empty(); records = records.subspan(record_bytes_))
            visit(records.first(record_bytes_));
    };
    std::vector<std::byte> block((spool_block_bytes / record_bytes_ + 1) * record_bytes_);
    for (std::uint64_t at = 0; at < spilled_bytes; at += block.size()) {
        block.resize(std::min<std::uint64_t>(block.size(), spilled_bytes - at));
        if (::pread(descriptor, block.data(), block.size(), static_cast<off_t>(at)) != std::ssize(block)) {
            throw Error(fmt::format("Cannot read the log back from {}: {}.", cache_folder().string(),
                                    std::generic_category().message(errno)));
        }
        visit_all(block);
    }
    visit_all(tail);
    return static_cast<std::int64_t>((spilled_bytes + tail.size()) / record_bytes_);
}

std::string RowSpool::loss() const {
    const std::scoped_lock lock(mutex_);
    if (failure_ == 0) return {};
    return fmt::format("The last {} rows could not be kept in {}: {}.", missing_, cache_folder().string(),
                       std::generic_category().message(failure_));
}

}  // namespace ringscope
