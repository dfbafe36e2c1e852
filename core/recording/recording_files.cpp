#include "core/recording/recording_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ringscope {
namespace {

/// So that a full disk still has room for the last rows, and for what the final run.json adds.
constexpr std::size_t recording_reserve_bytes = std::size_t{256} << 10;

/// Old and new files must never mix, so a recording that is replaced is deleted first. The table stays locked
/// for the whole recording, and so is opened before that.
CsvFile create_frames_table(const OutputPath& path, bool overwrite) {
    refuse_if_being_written(path.now());
    CsvFile table(path.beside(frames_table_path(path.name())), overwrite);
    // What the user saved for an earlier recording of this name must not pass for this one's, nor be lost.
    const std::filesystem::path chosen = settings_beside_path(path.now());
    std::error_code absent;
    rename(chosen, chosen.string() + ".old", absent);
    if (!overwrite) return table;
    for (const auto& file : siblings_of(path.now())) {
        const bool is_stale = file.filename() == path.name() ||
                              file.filename() == companion_path(path.name()) ||
                              (names_correction(path.name(), file.filename()) && StackMark::of(file));
        std::error_code failure;
        if (is_stale && !is_stream(file)) remove(file, failure);
        if (failure) throw write_error(file, failure.value());
    }
    return table;
}

/// Between two frames, or two sets of channels.
std::optional<Seconds> recording_interval(const RecordingOptions& options, const SourceInfo& source) {
    if (!source.fps || *source.fps <= 0) return options.every;
    return std::max(Seconds(1 / *source.fps), options.every.value_or(Seconds()));
}

StackOptions recording_stack_options(const RecordingOptions& options, const SourceInfo& source,
                                     std::uint64_t part_bytes) {
    std::optional<Seconds> interval = recording_interval(options, source);
    if (interval) *interval /= source.frames_per_set;
    return {options.overwrite, true, {source.pixel_size_um, interval, source.pixel_aspect}, part_bytes};
}

}  // namespace

std::filesystem::path unused_recording_path(const std::filesystem::path& wanted) {
    const auto siblings = siblings_of(wanted);
    const auto is_used = [&](const std::filesystem::path& path) {
        return std::any_of(siblings.begin(), siblings.end(), [&](const std::filesystem::path& file) {
            const auto name = file.filename();
            return name == path.filename() || name == frames_table_path(path).filename() ||
                   name == run_json_path(path).filename() || name == companion_path(path).filename() ||
                   names_later_part(path, name) || names_correction(path, name);
        });
    };
    std::filesystem::path path = wanted;
    for (int number = 2; is_used(path); ++number)
        path.replace_filename(
            fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
    return path;
}

RecordingFiles::RecordingFiles(const OutputPath& path, const RecordingOptions& options,
                               const SourceInfo& source, const FrameStamp& first,
                               std::span<const SettingsNote> notes, std::uint64_t part_bytes)
    : path_(path),
      format_(source.member_format()),
      table_(create_frames_table(path, options.overwrite)),
      stack_(path, recording_stack_options(options, source, part_bytes)),
      run_json_(path, options, source, first.number),
      companion_(source, recording_interval(options, source)),
      unix_minus_steady_(options.unix_minus_steady.value_or(unix_minus_steady())) {
    try {
        write_frames_header(table_, first.member.has_value());
        table_.flush();
        for (const SettingsNote& note : notes) run_json_.note_settings(note);
        run_json_.save_if_changed();
        reserve_.emplace(path_, run_json_.bytes() + recording_reserve_bytes);
    } catch (const Error&) {
        finish({});
        throw;
    }
}

void RecordingFiles::append(std::span<const QueuedFrame> frames) {
    pages_.clear();
    for (const QueuedFrame& frame : frames) pages_.push_back({format_, frame.slot.bytes()});
    while (!frames.empty()) {
        const std::size_t count = stack_.append(std::span(pages_).last(frames.size()));
        std::int64_t number = std::exchange(recorded_, recorded_ + static_cast<std::int64_t>(count));
        std::int64_t page = stack_.pages_in_part() - static_cast<std::int64_t>(count);
        for (const QueuedFrame& frame : frames.first(count)) {
            run_json_.note_camera(frame.stamp.camera);
            const Seconds unix_time = unix_minus_steady_ + frame.stamp.arrival.time_since_epoch();
            companion_.add_page(frame.stamp, unix_time, stack_.part(), page);
            write_frames_row(table_, {number++, frame.stamp, unix_time, frame.gap, stack_.part(), page++});
        }
        table_.flush();
        frames = frames.subspan(count);
    }
    stack_.start_writeback();
}

bool RecordingFiles::sync_if_due() {
    if (Clock::now() - synced_ < sync_interval) return false;
    synced_ = Clock::now();
    stack_.check_still_there();
    table_.file().check_still_there();
    if (recorded_ != recorded_at_sync_) {
        recorded_at_sync_ = recorded_;
        stack_.sync();
        table_.file().sync();
    }
    run_json_.save_if_changed();
    return true;
}

void RecordingFiles::finish(RunAccount account) {
    if (recorded_ == 0) {
        std::error_code ignored;
        for (const auto& file : {frames_table_path(path_.now()), run_json_path(path_.now())})
            remove(file, ignored);
        return;
    }
    // Each file is finished whatever happens to the others, and run.json tells of the first failure.
    const bool had_failed = !account.failure.empty();
    const auto attempt = [&](const auto& step) {
        try {
            step();
        } catch (const Error& error) {
            if (account.failure.empty()) account.failure = error.what();
        }
    };
    attempt([&] {
        try {
            stack_.finish();
        } catch (const FileGone&) {
            frames_are_gone_ = true;
            throw;
        }
    });
    reserve_.reset();
    attempt([&] {
        table_.flush();
        table_.file().sync();
        table_.close();
    });
    attempt([&] { run_json_.save_finished(account); });
    // Last, so that it never takes the room that run.json needs.
    if (!frames_are_gone_) attempt([&] { companion_.save(path_); });
    path_.sync_folder();
    if (!had_failed && !account.failure.empty()) throw Error(account.failure);
}

}  // namespace ringscope
