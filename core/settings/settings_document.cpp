#include "core/settings/settings_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/analysis/colour_map.h"
#include "core/base/error.h"
#include "core/base/whole_file.h"
#include "core/rois/roi_limits.h"
#include "core/settings/limits.h"
#include "core/settings/motion_settings.h"
#include "core/settings/value_text.h"
#include "core/sources/formats/dataset_location.h"

namespace ringscope {
namespace {

// Not ordered_json: its objects take quadratic time to fill, and copy their members recursively as they grow.
using SettingsJson = nlohmann::json;

/// A file has the lowest version that knows all its options, so that an earlier release reads it if it can.
/// One that cannot refuses the file by its number, and does not overwrite it.
constexpr int settings_format_version = 3;

int first_version_with(const OptionValue& value) {
    constexpr std::array added_in_2{"yuv-range", "capture", "plane", "filter", "saturation"};
    if (split_values(value.text).size() > 1) return 3;
    if (!option_named(value.name).saved_only_if_set) return 1;
    return std::ranges::count(added_in_2, value.name) > 0 ? 2 : 3;
}

constexpr auto roi_shape_names = std::to_array<Choice<RoiShape>>({{RoiShape::rectangle, "rectangle"},
                                                                  {RoiShape::oval, "oval"},
                                                                  {RoiShape::polygon, "polygon"},
                                                                  {RoiShape::freehand, "freehand"},
                                                                  {RoiShape::composite, "composite"}});

SettingsJson roi_as_json(const Roi& roi) {
    auto outlines = SettingsJson::array();
    for (const auto& outline : roi.outlines) {
        auto& points = outlines.emplace_back(SettingsJson::array());
        for (const Vertex& vertex : outline) points.push_back({vertex.x, vertex.y});
    }
    return {{"name", roi.name}, {"shape", name_in(roi_shape_names, roi.shape)}, {"outlines", outlines}};
}

Roi roi_in_json(const SettingsJson& json) {
    Roi roi{.name = json.at("name").get<std::string>()};
    const auto* shape =
        std::ranges::find(roi_shape_names, json.at("shape").get<std::string>(), &Choice<RoiShape>::name);
    if (shape == roi_shape_names.end())
        throw Error(fmt::format("The ROI \"{}\" has an unknown shape.", roi.name));
    roi.shape = shape->value;
    for (const auto& points : json.at("outlines")) {
        auto& outline = roi.outlines.emplace_back();
        for (const auto& point : points)
            outline.push_back({point.at(0).get<double>(), point.at(1).get<double>()});
    }
    return roi;
}

SettingsJson option_as_json(const OptionValue& value) {
    if (value.text.empty()) return nullptr;
    if (const auto values = split_values(value.text);
        values.size() > 1 && option_named(value.name).per_channel) {
        auto list = SettingsJson::array();
        for (const std::string& text : values) list.push_back(option_as_json({value.name, text}));
        return list;
    }
    if (option_named(value.name).kind == OptionKind::text) return value.text;
    return SettingsJson::parse(value.text, nullptr, false);
}

std::string option_in_json(const std::string& name, const SettingsJson& json) {
    if (json.is_null()) return {};
    if (json.is_string()) return json.get<std::string>();
    if (json.is_number_float()) return value_text(json.get<double>());
    if (json.is_primitive()) return json.dump();
    if (json.is_array() && !json.empty() && option_named(name).per_channel &&
        std::all_of(json.begin(), json.end(), [](const SettingsJson& item) { return item.is_primitive(); })) {
        std::vector<std::string> values;
        for (const SettingsJson& item : json) values.push_back(option_in_json(name, item));
        return joined_values(values);
    }
    throw Error(fmt::format("The option \"{}\" must be written as on the command line, in quotes.", name));
}

void refuse_newer_settings(const SettingsJson& json) {
    const auto version = json.find("format_version");
    if (version == json.end() || !version->is_number() || *version <= settings_format_version) return;
    throw Error(
        fmt::format("It has format version {}, and this Ringscope knows version {}. Update Ringscope.",
                    version->dump(), settings_format_version));
}

SettingsDocument document_in_json(const SettingsJson& json) {
    refuse_newer_settings(json);
    constexpr std::array versions{1, 2, settings_format_version};
    const auto is_its_version = [&](int version) { return json["format_version"] == version; };
    if (!json.contains("format_version") || std::ranges::none_of(versions, is_its_version) ||
        !json.contains("options") || !json["options"].is_object()) {
        throw Error(R"(It must have the form {"format_version": 1, "options": {...}}.)");
    }
    SettingsDocument document;
    for (const auto& option : json["options"].items()) {
        document.options.push_back({option.key(), option_in_json(option.key(), option.value())});
    }
    if (json.contains("rois")) {
        document.rois.emplace();
        for (const auto& roi : json["rois"]) document.rois->push_back(roi_in_json(roi));
        check_rois(*document.rois);
    }
    return document;
}

bool option_names_file(const OptionValue& value, const std::filesystem::path& folder) {
    if (value.text.empty()) return false;
    if (value.name == "lut") return std::ranges::count(colour_map_names(), value.text) == 0;
    if (value.name == "reference") {
        return with_options({}, {value}).process.reference->kind == ReferenceSettings::Kind::file;
    }
    if (value.name == "template") return !template_file(with_options({}, {value}).process).empty();
    std::error_code ignored;
    if (value.name == "source" || value.name == "pair")
        return value.text != "demo" && exists(DatasetLocation::of(folder / value.text).file, ignored);
    return value.name == "dark" || value.name == "flat" || value.name == "rois";
}

/// Calls `rename` with each file's name in `values`, of which an option may have one for each channel.
void rename_option_files(OptionValues& values, const std::filesystem::path& folder, const auto& rename) {
    for (OptionValue& value : values) {
        std::vector<std::string> texts = split_values(value.text);
        for (std::string& text : texts) {
            if (option_names_file({value.name, text}, folder)) rename(text);
        }
        value.text = joined_values(texts);
    }
}

void anchor_option_files(OptionValues& values, const std::filesystem::path& folder) {
    rename_option_files(values, folder, [&](std::string& file) { file = (folder / file).string(); });
}

void name_files_from(const std::filesystem::path& folder, OptionValues& values) {
    rename_option_files(values, folder, [&](std::string& file) {
        std::error_code elsewhere;
        const auto inside = relative(file, folder, elsewhere);
        // With its dot, a file that is called "previous" or "fire" is still taken for a file.
        if (!inside.empty() && *inside.begin() != "..") file = ("." / inside).string();
    });
}

}  // namespace

OptionValues options_to_save(const Settings& settings) {
    OptionValues values = options_of(settings);
    std::erase_if(values, [](const OptionValue& value) {
        return value.text.empty() && option_named(value.name).saved_only_if_set;
    });
    return values;
}

SettingsDocument SettingsDocument::from_json(std::string_view json) {
    try {
        return document_in_json(SettingsJson::parse(json, nullptr, true, /*ignore_comments=*/true));
    } catch (const SettingsJson::exception& error) {
        // Between the library's error number and its echo of the input, which may be long.
        std::string_view cause = error.what();
        cause.remove_prefix(cause.find("] ") + 2);
        throw Error(fmt::format("It is not the expected JSON, in UTF-8: {}.",
                                cause.substr(0, cause.find("; last read"))));
    }
}

std::string SettingsDocument::to_json() const {
    SettingsJson json{{"format_version", 1}, {"options", SettingsJson::object()}};
    for (const OptionValue& value : options) {
        json["format_version"] = std::max(json["format_version"].get<int>(), first_version_with(value));
        json["options"][value.name] = option_as_json(value);
    }
    if (rois) {
        auto& list = json["rois"] = SettingsJson::array();
        for (const Roi& roi : *rois) list.push_back(roi_as_json(roi));
    }
    return json.dump(2, ' ', false, SettingsJson::error_handler_t::replace) + '\n';
}

SettingsDocument SettingsDocument::load(const std::filesystem::path& path, std::string_view what) {
    const std::string json = read_whole_file(path, what, max_settings_bytes);
    try {
        SettingsDocument document = from_json(json);
        anchor_option_files(document.options, absolute(path).parent_path());
        document.over({});
        return document;
    } catch (const Error& error) {
        throw Error(fmt::format("Cannot use the {} {}. {}", what, path.string(), error.what()));
    }
}

void SettingsDocument::save(const std::filesystem::path& path, FileNames names) const {
    std::error_code ignored;  // Whatever fails here, the write then names.
    try {
        if (is_regular_file(path, ignored)) {
            refuse_newer_settings(
                SettingsJson::parse(read_whole_file(path, "file", max_settings_bytes), nullptr, false, true));
        }
    } catch (const Error& error) {
        throw Error(fmt::format("{} is left as it is. {}", path.string(), error.what()));
    }
    create_directories(path.parent_path(), ignored);
    SettingsDocument anchored = *this;
    anchor_option_files(anchored.options, std::filesystem::current_path(ignored));
    if (names == FileNames::from_its_folder) name_files_from(path.parent_path(), anchored.options);
    replace_whole_file(path, anchored.to_json());
}

Settings SettingsDocument::over(Settings base) const {
    if (rois) base.rois = *rois;
    return with_options(std::move(base), options);
}

}  // namespace ringscope
