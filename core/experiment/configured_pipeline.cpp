#include "core/experiment/configured_pipeline.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/replay/replay.h"
#include "core/settings/fallbacks.h"
#include "core/traces/trace_rois.h"

namespace ringscope {

void ConfiguredPipeline::apply(const Settings& asked, const SourceInfo& source, int capture_slots) {
    const Settings wanted = settings_at(asked, replayed_frame);
    in_force_.source = source;
    if (wanted.source.pixel_size_um) in_force_.source.pixel_size_um = wanted.source.pixel_size_um;
    if (!ready_) in_force_.settings = wanted;
    try {
        configure(wanted, capture_slots);
    } catch (const DeviceError&) {
        in_force_.settings = wanted;
        throw;
    } catch (const Error& error) {
        if (shared_.is_batch() || throws_refusals ||
            (!ready_ && !try_plainer_settings(wanted, capture_slots))) {
            list_devices();
            throw;
        }
        in_force_.settings.source = wanted.source;
        const Settings& kept = in_force_.settings;
        if (!kept.replay || settings_at(kept, replayed_frame) == kept) {
            shared_.refuse(asked, kept, error.what());
        } else {
            in_force_.settings.replay.reset();
            shared_.refuse(shared_.with([](const SharedState::Facts& facts) { return facts.wanted; }), kept,
                           std::string(error.what()) + " The file is no longer played as recorded.");
        }
    }
    if (listed_for_ != in_force_.route) list_devices();
}

void ConfiguredPipeline::configure(const Settings& settings, int capture_slots) {
    builder_.want_traces(traces_are_wanted);
    BuiltJob built = builder_.build(settings, in_force_.source);
    built.job.capture_slots = capture_slots;
    if (!pipeline_) pipeline_ = shared_.setup.make_pipeline();
    aligner_.align(built, settings, *pipeline_);
    pipeline_->configure(built.job);
    ready_ = true;
    in_force_.settings = settings;
    in_force_.recipe = built.job.recipe;
    in_force_.route = pipeline_->route();

    for (const std::string& text : built.notices) {
        if (std::ranges::count(warnings_given_, text) == 0) shared_.notices.add(Notice::Level::warning, text);
    }
    warnings_given_ = std::move(built.notices);
    shared_.with([&](SharedState::Facts& facts) {
        facts.status.recipe = in_force_.recipe;
        facts.status.route = in_force_.route;
        if (settings.replay) settings.replay->add_markers_to(facts.status.markers);
        facts.status.colours = with_gamma(built.job.colours, built.job.display.gamma);
        facts.status.merged_colours = built.job.merged_colours;
        for (ColourMap& colours : facts.status.merged_colours)
            colours = with_gamma(colours, built.job.display.gamma);
    });
    cautions_.configure(built.job.recipe, trace_rois(settings));
    motion_cautions_.configure(built.job, settings.rois);
    publish_cautions();
}

void ConfiguredPipeline::inspect(const Measurements& frame) {
    if (cautions_.inspect(frame)) publish_cautions();
    if (motion_cautions_.inspect(frame)) publish_cautions();
}

// The window shows a caution for as long as it holds. A terminal cannot take it back, and hears it once.
void ConfiguredPipeline::publish_cautions() {
    CautionTexts all = cautions_.all();
    motion_cautions_.add_to(all);
    shared_.with([&](SharedState::Facts& facts) { facts.status.cautions = all; });
    for (const auto& caution : all) {
        if (shared_.is_batch() && cautions_given_.insert(caution).second)
            shared_.notices.add(Notice::Level::warning, caution.second);
    }
}

bool ConfiguredPipeline::try_plainer_settings(Settings wanted, int capture_slots) {
    wanted.replay.reset();
    for (const Settings& plainer : plainer_settings(wanted)) {
        try {
            configure(plainer, capture_slots);
            return true;
        } catch (const DeviceError&) {
            throw;
        } catch (const Error&) {
            // The user is told why the settings that they asked for failed, and not about these.
        }
    }
    return false;
}

void ConfiguredPipeline::list_devices() {
    if (shared_.is_batch() || !pipeline_) return;
    std::vector<DeviceInfo> devices;
    try {
        devices = pipeline_->devices();
    } catch (const Error&) {
        // There is no driver, as configure has said.
    }
    if (ready_) listed_for_ = in_force_.route;
    shared_.with([&](SharedState::Facts& facts) { facts.status.devices = std::move(devices); });
}

void ConfiguredPipeline::discard() {
    ready_ = false;
    pipeline_.reset();
    listed_for_.reset();
}

}  // namespace ringscope
