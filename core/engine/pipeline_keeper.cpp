#include "core/engine/pipeline_keeper.h"

#include <algorithm>

#include "core/base/error.h"

namespace ringscope {
namespace {

/// Ever more of `wanted` given up, beginning with what is most often left over from another source or
/// machine.
std::vector<Settings> plainer_settings(const Settings& wanted) {
    std::vector<Settings> tries;
    const auto add = [&](const auto& change) {
        Settings plainer = wanted;
        change(plainer);
        if (plainer != wanted && std::ranges::count(tries, plainer) == 0) tries.push_back(std::move(plainer));
    };
    const auto drop_source_bound = [](Settings& settings) {
        const ProcessSettings old = settings.process;
        settings.process = {
            .offset = old.offset, .average = old.average, .operation = old.operation, .window = old.window};
    };
    add([](Settings& settings) { settings.process.crop.reset(); });
    add([](Settings& settings) { settings.process.reference.reset(); });
    add([](Settings& settings) { settings.display.lut.clear(); });
    add([](Settings& settings) { settings.transfer = {}; });
    add(drop_source_bound);
    add([](Settings& settings) { settings = {.source = settings.source, .rois = settings.rois}; });
    return tries;
}

}  // namespace

void PipelineKeeper::apply(const Settings& wanted, const SourceInfo& source, int capture_slots) {
    source_ = source;
    if (!job_) settings_ = wanted;
    try {
        configure(wanted, capture_slots);
    } catch (const DeviceError&) {
        settings_ = wanted;
        throw;
    } catch (const Error& error) {
        if (board_.is_batch() || (!job_ && !try_plainer_settings(wanted, capture_slots))) {
            list_devices();
            throw;
        }
        settings_.source = wanted.source;
        board_.report_error(error.what());
        if (board_.callbacks().settings_refused) board_.callbacks().settings_refused(wanted, settings_);
    }
    if (listed_for_ != pipeline_->route()) list_devices();
}

void PipelineKeeper::configure(const Settings& settings, int capture_slots) {
    BuiltJob built = builder_.build(settings, source_);
    built.job.capture_slots = capture_slots;
    if (!pipeline_) pipeline_ = make_pipeline_();
    pipeline_->configure(built.job);
    job_ = std::move(built.job);
    settings_ = settings;

    for (const std::string& text : built.notices) {
        if (std::ranges::count(told_, text) == 0) board_.tell(Notice::Level::warning, text);
    }
    told_ = std::move(built.notices);
    board_.with([&, route = pipeline_->route()](StatusBoard::Facts& facts) {
        facts.status.recipe = job_->recipe;
        facts.status.colours = with_gamma(job_->colours, job_->display.gamma);
        facts.status.route = route;
    });
}

bool PipelineKeeper::try_plainer_settings(const Settings& wanted, int capture_slots) {
    for (const Settings& plainer : plainer_settings(wanted)) {
        try {
            configure(plainer, capture_slots);
            return true;
        } catch (const DeviceError&) {
            throw;
        } catch (const Error&) {
            // The user reads why the settings they asked for failed.
        }
    }
    return false;
}

void PipelineKeeper::list_devices() {
    if (board_.is_batch() || !pipeline_) return;
    std::vector<DeviceInfo> devices;
    try {
        devices = pipeline_->devices();
    } catch (const Error&) {
        // There is no driver, as configure has said.
    }
    if (job_) listed_for_ = pipeline_->route();
    board_.with([&](StatusBoard::Facts& facts) { facts.status.devices = std::move(devices); });
}

void PipelineKeeper::discard() {
    job_.reset();
    pipeline_.reset();
    listed_for_.reset();
}

Provenance PipelineKeeper::provenance() const {
    Provenance provenance{settings_, source_};
    if (settings_.source.pixel_size_um) provenance.source.pixel_size_um = settings_.source.pixel_size_um;
    if (job_) {
        provenance.recipe = job_->recipe;
        provenance.route = pipeline_->route();
    }
    return provenance;
}

}  // namespace ringscope
