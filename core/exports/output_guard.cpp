#include "core/exports/output_guard.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <optional>
#include <set>
#include <utility>

#include "core/files/output_file.h"
#include "core/files/stack_files.h"
#include "core/replay/replay.h"
#include "core/settings/motion_settings.h"
#include "core/settings/per_channel.h"
#include "core/sources/bridge/micro_manager_camera.h"
#include "core/sources/formats/dataset_location.h"

namespace ringscope {
namespace {

/// The same under every name and link.
using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of_file(const std::filesystem::path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return std::nullopt;
    return FileIdentity{status.st_dev, status.st_ino};
}

/// Whether `output` may come to write a file of this name in its own folder.
bool output_may_add(const Output& output, const std::filesystem::path& name) {
    if (output.kind == Output::Kind::recording && names_correction(output.path, name)) return true;
    const bool is_stack = output.kind != Output::Kind::single && output.kind != Output::Kind::table;
    return is_stack && has_tiff_extension(output.path) && names_later_part(output.path, name);
}

/// The files that `output` always writes, and those that it may write and that exist.
std::vector<std::filesystem::path> files_of_output(const Output& output) {
    std::vector<std::filesystem::path> files{output.path};
    if (output.kind == Output::Kind::single) return files;
    if (output.kind == Output::Kind::recording) {
        files.insert(files.end(), {frames_table_path(output.path), run_json_path(output.path),
                                   companion_path(output.path)});
    } else {
        files.push_back(meta_json_path(output.path));
    }
    for (const auto& sibling : siblings_of(output.path)) {
        if (output_may_add(output, sibling.filename())) files.push_back(sibling);
    }
    return files;
}

std::vector<std::filesystem::path> files_of_input(const std::filesystem::path& input) {
    std::error_code unknown;
    if (is_directory(input, unknown)) return siblings_of(input / "any");
    const auto target = weakly_canonical(input, unknown);
    if (const auto mark = StackMark::of(target)) {
        if (mark->recording) return files_of_output({target, Output::Kind::recording});
        auto parts = later_parts_of(target);
        parts.push_back(input);
        return parts;
    }
    // An OME-TIFF may be one of a set, which only its reader knows.
    const auto is_ome = [](const std::filesystem::path& path) { return extension_of(path.stem()) == ".ome"; };
    if (!is_ome(input)) return {input};
    auto set = siblings_of(input);
    std::erase_if(set, std::not_fn(is_ome));
    return set;
}

void check_output_extension(const Output& output) {
    const bool is_rendered = output.kind == Output::Kind::rendered;
    if (output.kind == Output::Kind::single || output.kind == Output::Kind::table) return;
    if (output.kind == Output::Kind::figure) {
        if (extension_of(output.path) == ".pdf" || extension_of(output.path) == ".png") return;
        throw UsageError(
            fmt::format("Cannot write {}: its name must end in .pdf or .png.", output.path.string()));
    }
    if (has_tiff_extension(output.path) || (is_rendered && extension_of(output.path) == ".mp4")) return;
    throw UsageError(fmt::format("Cannot write {}: its name must end in .tif{}.", output.path.string(),
                                 is_rendered ? " or .mp4" : ""));
}

void check_output_file(const std::filesystem::path& file, const std::set<FileIdentity>& inputs,
                       bool overwrite) {
    if (const auto identity = identity_of_file(file); identity && inputs.contains(*identity)) {
        throw Error(fmt::format(
            "Cannot write {}: it belongs to an input, which is never replaced. Choose another name.",
            file.string()));
    }
    std::error_code failure;
    if (is_directory(file, failure)) throw write_error(file, EISDIR);
    const auto status = symlink_status(file, failure);
    if (!status_known(status)) throw write_error(file, failure.value());
    refuse_if_being_written(file);
    if (exists(status) && !overwrite) throw write_error(file, EEXIST);
    if (exists(file, failure) && ::access(file.c_str(), W_OK) != 0) throw write_error(file, errno);
    if (::access((file.parent_path() / ".").c_str(), W_OK | X_OK) != 0) throw write_error(file, errno);
}

bool is_written_by(const std::filesystem::path& file, const Output& output,
                   const std::vector<std::filesystem::path>& output_files) {
    const auto same_folder = [&](const std::filesystem::path& other) {
        return identity_of_file(file.parent_path() / ".") == identity_of_file(other.parent_path() / ".");
    };
    const auto identity = identity_of_file(file);
    if (same_folder(output.path) && output_may_add(output, file.filename())) return true;
    return std::any_of(output_files.begin(), output_files.end(), [&](const std::filesystem::path& other) {
        return (same_folder(other) && other.filename() == file.filename()) ||
               (identity && identity == identity_of_file(other));
    });
}

}  // namespace

std::vector<std::filesystem::path> inputs_of(const Settings& settings) {
    std::vector<std::filesystem::path> inputs{settings.source.location,   settings.source.pair,
                                              settings.process.dark_file, settings.process.flat_file,
                                              settings.display.lut,       template_file(settings.process)};
    if (settings.process.reference) inputs.emplace_back(settings.process.reference->file);
    for (const std::string& file : files_of_channels(settings.process, settings.display))
        inputs.emplace_back(file);
    if (settings.replay) {
        for (const std::string& file : settings.replay->files()) inputs.emplace_back(file);
    }
    constexpr std::string_view file_scheme = "file://";
    for (const std::string& location : {settings.source.location, settings.source.pair}) {
        if (location.starts_with(file_scheme)) inputs.emplace_back(location.substr(file_scheme.size()));
    }
    if (is_micro_manager_location(settings.source.location))
        inputs.emplace_back(settings.source.location.substr(micro_manager_prefix.size()));
    for (std::filesystem::path& input : inputs) input = DatasetLocation::of(input).file;
    std::erase(inputs, std::filesystem::path());
    return inputs;
}

void check_outputs(const std::vector<Output>& outputs, const std::vector<std::filesystem::path>& inputs,
                   bool overwrite) {
    std::set<FileIdentity> protected_files;
    for (const auto& input : inputs) {
        for (const auto& file : files_of_input(input)) {
            if (const auto identity = identity_of_file(file)) protected_files.insert(*identity);
        }
    }
    std::vector<std::vector<std::filesystem::path>> files;
    for (const Output& output : outputs) {
        check_output_extension(output);
        const bool to_stream = output.kind == Output::Kind::table && is_stream(output.path);
        files.push_back(to_stream ? std::vector<std::filesystem::path>() : files_of_output(output));
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        for (const auto& file : files[i]) {
            check_output_file(file, protected_files, overwrite);
            for (std::size_t other = 0; other < outputs.size(); ++other) {
                if (other == i || !is_written_by(file, outputs[other], files[other])) continue;
                throw UsageError(fmt::format("Two outputs would both write {}. Give them different names.",
                                             file.string()));
            }
        }
    }
}

}  // namespace ringscope
