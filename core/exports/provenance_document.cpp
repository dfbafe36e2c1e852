#include "core/exports/provenance_document.h"

#include <glib.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/files/output_file.h"
#include "core/files/stack_files.h"
#include "core/replay/replay.h"
#include "core/settings/per_channel.h"
#include "core/settings/settings_json.h"
#include "core/sources/camera_settings.h"
#include "core/sources/channels/phase_doubt.h"
#include "core/traces/trace_rules.h"

namespace ringscope {
namespace {

template <typename Value>
nlohmann::ordered_json value_or_null(const std::optional<Value>& value) {
    return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

/// Exports get shared, and a network camera's address often carries its login.
std::string without_url_login(const std::string& text) {
    g_autoptr(GRegex) login = g_regex_new(R"((?<=://)[^/\s]*@)", G_REGEX_RAW, GRegexMatchFlags{}, nullptr);
    g_autofree char* rest =
        g_regex_replace_literal(login, text.c_str(), -1, 0, "", GRegexMatchFlags{}, nullptr);
    return rest;
}

nlohmann::ordered_json source_document(const std::string& location, const SourceInfo& source) {
    return {{"name", without_url_login(source.name)},
            {"location", location},
            {"live", source.live},
            {"width", source.format.size.width},
            {"height", source.member_format().size.height},
            {"format", name_of(source.format.pixel.type)},
            {"significant_bits", source.format.pixel.significant_bits},
            {"fps", value_or_null(source.fps)},
            {"pixel_size_um", value_or_null(source.pixel_size_um)},
            {"pixel_height_um", value_or_null(source.pixel_height_um())},
            {"channel", source.shown.channel},
            {"stage_position", source.shown.stage},
            {"plane", source.shown.plane}};
}

/// What the settings' defaults came to.
nlohmann::ordered_json applied_document(const Recipe& recipe) {
    nlohmann::ordered_json applied{{"op", name_of(recipe.operation)}};
    const OperationInfo& operation = info_of(recipe.operation);
    if (operation.uses_reference) applied["reference"] = text_of(recipe.reference.step());
    if (operation.parameter) applied["window"] = recipe.window;
    if (const auto& motion = recipe.motion) {
        applied["max_shift_px"] = motion->max_shift_px;
        applied["template"] =
            motion->template_image ? "image" : "first:" + std::to_string(motion->template_frames);
    }
    for (std::size_t channel = 1; channel < recipe.alignment.size(); ++channel) {
        const ChannelShift& shift = recipe.alignment[channel];
        applied["align"].push_back({{"channel", channel}, {"dx", shift.dx}, {"dy", shift.dy}});
    }
    if (recipe.channel_count() > 1) applied["combine"] = name_in(combinations, recipe.combination);
    return applied;
}

nlohmann::ordered_json state_document(const Provenance& provenance) {
    Settings settings = provenance.settings;
    settings.source.location = without_url_login(settings.source.location);
    settings.source.pair = without_url_login(settings.source.pair);
    nlohmann::ordered_json state{{"device", nullptr}, {"driver", nullptr}};
    if (const auto& route = provenance.route) {
        state = {{"device", route->device.name},
                 {"driver", route->device.driver},
                 {"upload", name_of(route->upload)},
                 {"output", name_of(route->output)},
                 {"crop_copy", name_of(route->crop_copy)}};
    }
    state["source"] = source_document(settings.source.location, provenance.source);
    state["settings"] = nlohmann::ordered_json::parse(settings_to_json(settings));
    if (const PhaseDoubt& doubt = provenance.phase_doubt) {
        state["phase_unknown"] = {{"cause", name_in(phase_doubt_causes, doubt.cause)},
                                  {"from", doubt.from},
                                  {"text", in_words(doubt)}};
    }
    if (!provenance.recipe) return state;
    state["applied"] = applied_document(*provenance.recipe);
    if (provenance.recipe->frames_of_history() > 0) state["history_from"] = provenance.history_from;
    const std::optional<TraceBaseline> of_traces = baseline_in_use(settings);
    if (provenance.recipe->baseline_frames() > 0 ||
        (of_traces && of_traces->kind == TraceBaseline::Kind::first))
        state["baseline_from"] = provenance.baseline_from;
    if (provenance.recipe->template_frames() > 0) state["template_from"] = provenance.template_from;
    return state;
}

}  // namespace

struct ProvenanceDocument::Contents {
    explicit Contents(const Provenance& at_start) : in_force(state_document(at_start)) {}

    nlohmann::ordered_json root;
    nlohmann::ordered_json in_force;
    std::shared_ptr<const CameraSettings> camera;
};

ProvenanceDocument::ProvenanceDocument(const Provenance& at_start)
    : contents_(std::make_unique<Contents>(at_start)) {
    root() = {{"format_version", format_version}, {"program", "ringscope"}, {"version", RINGSCOPE_VERSION}};
    root().update(contents_->in_force);
    root()["changes"] = nlohmann::ordered_json::array();
    note_camera(at_start.camera);
    if (const auto& replay = at_start.settings.replay) {
        root()["as_recorded"] = true;
        for (const Marker& marker : replay->markers)
            root()["markers"].push_back({{"frame", marker.frame}, {"label", marker.label}});
    }
}

ProvenanceDocument::ProvenanceDocument(ProvenanceDocument&& other) noexcept = default;
ProvenanceDocument::~ProvenanceDocument() = default;

void ProvenanceDocument::note_change(std::int64_t frame, const Provenance& provenance) {
    auto next = state_document(provenance);
    auto patch = nlohmann::ordered_json::diff(contents_->in_force, next);
    if (!patch.empty()) root()["changes"].push_back({{"frame", frame}, {"patch", std::move(patch)}});
    contents_->in_force = std::move(next);
    note_camera(provenance.camera);
}

void ProvenanceDocument::note_camera(const std::shared_ptr<const CameraSettings>& camera) {
    if (!camera || camera == contents_->camera) return;
    const auto last = std::exchange(contents_->camera, camera);
    nlohmann::ordered_json entry{{"frame", camera->from_frame}};
    for (const CameraSettings::Value& value : camera->values) {
        if (last && std::ranges::count(last->values, value) > 0) continue;
        std::visit([&](const auto& held) { entry["values"][value.name] = held; }, value.value);
        if (!value.unit.empty()) entry["units"][value.name] = value.unit;
    }
    if (entry.contains("values")) root()["camera"].push_back(std::move(entry));
}

nlohmann::ordered_json& ProvenanceDocument::root() {
    return contents_->root;
}

std::string ProvenanceDocument::text() const {
    return contents_->root.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

void ProvenanceDocument::save(const OutputPath& path) const {
    OutputFile file = OutputFile::unpublished(path, true);
    file.append(text());
    file.sync();
    file.close();
    file.publish();
}

void ProvenanceDocument::save_beside(const OutputPath& exported) const {
    if (!is_stream(exported.now())) save(exported.beside(meta_json_path(exported.name())));
}

}  // namespace ringscope
