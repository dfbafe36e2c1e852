#include "core/files/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

namespace ringscope {
namespace {

constexpr std::string_view standard_output_path = "/dev/stdout";

/// Drops the first `bytes` of `pieces`.
std::span<iovec> pieces_after(std::span<iovec> pieces, std::size_t bytes) {
    while (!pieces.empty() && bytes >= pieces.front().iov_len) {
        bytes -= pieces.front().iov_len;
        pieces = pieces.subspan(1);
    }
    if (!pieces.empty()) {
        pieces.front().iov_base = static_cast<std::byte*>(pieces.front().iov_base) + bytes;
        pieces.front().iov_len -= bytes;
    }
    return pieces;
}

}  // namespace

Error write_error(const std::filesystem::path& path, int error_number) {
    const auto cause = [&]() -> std::string {
        switch (error_number) {
            case ENOSPC: return "the disk is full. Free some space or choose another disk";
            case EDQUOT: return "your disk quota is used up. Free some space or choose another disk";
            case EEXIST: return "it already exists. Choose another name, or add --overwrite to replace it";
            case ENOENT: return "its folder does not exist. Create it or choose another";
            case EISDIR: return "it is a folder. Give a file name";
            case EACCES: return "permission denied. Choose a place where you may write";
            case EROFS: return "the disk is read-only. Choose another";
            default: return std::generic_category().message(error_number);
        }
    };
    return Error(fmt::format("Cannot write {}: {}.", path.string(), cause()));
}

bool is_stream(const std::filesystem::path& path) {
    std::error_code unknown;
    const auto status = std::filesystem::status(path, unknown);
    // The shell may have pointed standard output at an ordinary file.
    return is_character_file(status) || is_fifo(status) || path == standard_output_path;
}

void sync_folder_of(const std::filesystem::path& file) {
    const int folder = ::open((file.parent_path() / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return;
    ::fsync(folder);
    ::close(folder);
}

OutputFile::OutputFile(const std::filesystem::path& path, bool overwrite) : OutputFile(path, {}, overwrite) {}

OutputFile OutputFile::unpublished(const std::filesystem::path& path, bool overwrite) {
    std::error_code unknown;
    if (!overwrite && exists(symlink_status(path, unknown))) throw write_error(path, EEXIST);
    if (is_stream(path))
        throw Error(fmt::format("Cannot write {}: it must be an ordinary file.", path.string()));
    return {path, path.parent_path() / fmt::format(".{}.new", path.filename().string()), true};
}

OutputFile::OutputFile(std::filesystem::path path, std::filesystem::path hidden, bool overwrite)
    : path_(std::move(path)), hidden_(std::move(hidden)) {
    const auto open = [](const std::filesystem::path& name, int flags) {
        return ::open(name.c_str(), flags | O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    };
    if (!hidden_.empty()) {
        ::unlink(hidden_.c_str());
        descriptor_ = open(hidden_, O_EXCL);
    } else if (path_ == standard_output_path) {
        descriptor_ = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);  // Opened anew, it would lose its position.
    } else {
        descriptor_ = open(path_, overwrite || is_stream(path_) ? O_TRUNC : O_EXCL);
    }
    if (descriptor_ < 0) throw write_error(path_, errno);
}

OutputFile::OutputFile(OutputFile&& other) noexcept
    : path_(std::move(other.path_)),
      hidden_(std::exchange(other.hidden_, {})),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_),
      written_back_(other.written_back_),
      evicted_(other.evicted_) {}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!hidden_.empty()) ::unlink(hidden_.c_str());
}

void OutputFile::publish() {
    if (hidden_.empty()) return;
    if (::rename(hidden_.c_str(), path_.c_str()) != 0) throw write_error(path_, errno);
    hidden_.clear();
}

void OutputFile::append(std::span<iovec> pieces) {
    std::uint64_t end = size_;
    while (!pieces.empty()) {
        const auto count = static_cast<int>(std::min<std::size_t>(pieces.size(), IOV_MAX));
        const ssize_t written = ::writev(descriptor_, pieces.data(), count);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) {
            const int cause = errno;
            if (!is_stream(path_) && ::ftruncate(descriptor_, static_cast<off_t>(size_)) == 0) {
                ::lseek(descriptor_, 0, SEEK_END);
            }
            throw write_error(path_, cause);
        }
        end += written;
        pieces = pieces_after(pieces, written);
    }
    size_ = end;
}

void OutputFile::append(std::string_view bytes) {
    iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
    append({&piece, 1});
}

void OutputFile::patch(std::uint64_t offset, std::span<const std::byte> bytes) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written != std::ssize(bytes)) throw write_error(path_, written < 0 ? errno : ENOSPC);
}

void OutputFile::reserve_ahead(std::uint64_t bytes) {
    ::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, static_cast<off_t>(size_), static_cast<off_t>(bytes));
}

void OutputFile::release_reserve() {
    if (::ftruncate(descriptor_, static_cast<off_t>(size_)) != 0) throw write_error(path_, errno);
}

void OutputFile::start_writeback() {
    // Whole steps only: the last page is still to be written to, and may be locked while it goes to the disk.
    constexpr std::uint64_t step_bytes = std::uint64_t{4} << 20;
    const std::uint64_t end = size_ / step_bytes * step_bytes;
    if (end <= written_back_) return;
    ::sync_file_range(descriptor_, static_cast<off_t>(written_back_), static_cast<off_t>(end - written_back_),
                      SYNC_FILE_RANGE_WRITE);
    written_back_ = end;
}

void OutputFile::sync() {
    if (::fdatasync(descriptor_) != 0) throw write_error(path_, errno);
    if (written_back_ == evicted_) return;
    ::posix_fadvise(descriptor_, static_cast<off_t>(evicted_), static_cast<off_t>(written_back_ - evicted_),
                    POSIX_FADV_DONTNEED);
    evicted_ = written_back_;
}

void OutputFile::close() {
    if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) throw write_error(path_, errno);
}

}  // namespace ringscope
