#include "app/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <map>

#include "app/commands/run_cells.h"
#include "app/loop_options.h"
#include "app/second_camera_options.h"
#include "core/base/error.h"
#include "core/bridge/listener.h"
#include "core/exports/formats/projection.h"
#include "core/exports/output_guard.h"
#include "core/figure/figure.h"
#include "core/rois/roi_file.h"
#include "core/settings/motion_settings.h"
#include "core/settings/per_channel.h"
#include "core/settings/value_text.h"
#include "core/sources/back_ends.h"
#include "core/sources/bridge/push_location.h"
#include "core/sources/channels/merged_layout.h"
#include "core/traces/trace_rois.h"

namespace ringscope {
namespace {

using Command = CommandLine::Command;

constexpr std::array option_group_titles{"Source",  "Channels", "Correct",  "Traces",
                                         "Operate", "Show",     "Transfer", "Connect"};

/// Declares the commands, and collects the text of every option by its name.
class CommandParser {
public:
    CommandParser() {
        app_.set_version_flag("--version", "ringscope " RINGSCOPE_VERSION);
        app_.require_subcommand(0, 1);
        app_.get_formatter()->column_width(36);
        add_run_options(app_, false);
        add_text(app_, "Window", "quit-after", "SECONDS", "Close the window after this time");
        add_text(app_, "Window", "screenshot", "FILE.png", "Save the whole window on quitting");
        add_log_level(app_);

        CLI::App& process = add_command(Command::process, "process", "Run every frame, with no display");
        add_run_options(process, true);
        add_switch(process, "Save", "save-settings",
                   "Keep the settings and ROIs beside the file, for --as-recorded");

        add_cells_options(add_command(Command::cells, "cells", "Propose an ROI for each cell"));

        CLI::App& info = add_command(Command::info, "info", "Describe a source");
        add_source(info, true);
        add_settings(info, OptionGroup::source);
        add_switch(info, "Options", "json", "Print JSON");

        CLI::App& devices = add_command(Command::devices, "devices", "List OpenCL devices and cameras");
        add_switch(devices, "Options", "json", "Print JSON");
        add_switch(devices, "Options", "check", "Run every kernel and strategy against known answers");

        CLI::App& bench = add_command(Command::bench, "bench", "Measure this machine");
        add_switch(bench, "Options", "quick", "Fewer cases and frames");
        add_text(bench, "Options", "study", "NAME", "Run one study in place of the cases");
        add_text(bench, "Options", "json", "FILE", "Save the report");
        add_switch(bench, "Options", "overwrite", "Replace an existing report");
        add_text(bench, "Options", "device", option_named("device").syntax, option_named("device").help);
    }

    CommandLine parse(int argc, const char* const* argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::CallForVersion&) {
            return {.command = Command::print, .text = app_.version() + '\n'};
        } catch (const CLI::Success&) {
            return {.command = Command::print, .text = app_.help()};
        } catch (const CLI::ParseError& error) {
            throw UsageError(fmt::format("{}. See `ringscope --help`.", error.what()));
        }
        CommandLine line{.command = command_,
                         .options = options(),
                         .log_level = text("log-level"),
                         .json = has("json"),
                         .check = has("check"),
                         .quick = has("quick"),
                         .study = text("study").value_or(""),
                         .report = text("json").value_or("")};
        if (command_ == Command::cells)
            line.cells =
                cell_request(texts_.at("diameter"), text("sensitivity"), path("cell-rois"), path("labels"));
        if (command_ == Command::window || command_ == Command::process || line.cells) check_run(line);
        return line;
    }

private:
    CLI::App& add_command(Command command, const std::string& name, const std::string& help) {
        CLI::App& app = *app_.add_subcommand(name, help);
        app.callback([this, command] { command_ = command; });
        add_log_level(app);
        return app;
    }

    CLI::Option* add_value(CLI::App& app, const std::string& flag, const std::string& name,
                           std::string_view help) {
        const auto keep = [this, flag, name](const CLI::results_t& values) {
            // In a script this is a variable that was never set, which must not pass as "none".
            if (values.back().empty()) throw UsageError(fmt::format("{} is empty.", flag));
            texts_[name] = values.back();
            return true;
        };
        return app.add_option(flag, CLI::callback_t(keep), std::string(help));
    }

    CLI::Option* add_text(CLI::App& app, const char* group, std::string_view name, std::string_view syntax,
                          std::string_view help) {
        CLI::Option* option = add_value(app, fmt::format("--{}", name), std::string(name), help);
        return option->type_name(std::string(syntax))->group(group)->take_last();
    }

    void add_per_channel(CLI::App& app, const char* group, const Option& option) {
        const std::string name(option.name);
        const auto keep = [this, name](const CLI::results_t& values) {
            if (std::ranges::count(values, "") > 0) throw UsageError(fmt::format("--{} is empty.", name));
            texts_[name] = joined_values(values);
            return true;
        };
        app.add_option("--" + name, CLI::callback_t(keep),
                       fmt::format("{}. Once, or once for each channel", option.help))
            ->type_name(std::string(option.syntax))
            ->group(group)
            ->take_all();
    }

    void add_switch(CLI::App& app, const char* group, std::string_view name, std::string_view help) {
        const auto keep = [this, key = std::string(name)] { texts_[key] = "true"; };
        app.add_flag_callback(fmt::format("--{}", name), keep, std::string(help))->group(group);
    }

    void add_source(CLI::App& app, bool required) {
        add_value(app, "SOURCE", "source", source_help())->required(required);
    }

    void add_log_level(CLI::App& app) {
        add_text(app, "Options", "log-level", "LEVEL",
                 "Also log to standard error: trace, debug, info, warn, error or off");
    }

    void add_settings(CLI::App& app, std::optional<OptionGroup> only = {}) {
        for (const Option& option : option_table()) {
            if (option.name == "source" || option.group != only.value_or(option.group)) continue;
            const char* group = option_group_titles.at(static_cast<std::size_t>(option.group));
            if (option.kind == OptionKind::toggle) {
                add_switch(app, group, option.name, option.help);
            } else if (option.per_channel) {
                add_per_channel(app, group, option);
            } else {
                add_text(app, group, option.name, option.syntax, option.help);
            }
        }
    }

    void add_processing_options(CLI::App& app, bool needs_source) {
        add_source(app, needs_source);
        add_text(app, "Options", "preset", "NAME|FILE.json",
                 "motion, calcium, neurons, beating, blood-flow, focus, ratio, interleaved or your own; "
                 "other options override it");
        add_switch(app, "Source", "as-recorded",
                   "Use the file's own settings, ROIs and changes; other options override them");
        add_switch(app, "Source", "no-as-recorded", "Do not, in the window either");
        add_settings(app);
    }

    void add_projection_options(CLI::App& app) {
        app.add_option("--projection", projections_,
                       "One image of all frames: mean, max, std, correlation or input-mean. Repeatable")
            ->type_name("KIND:FILE.tif")
            ->group("Save")
            ->allow_extra_args(false);
    }

    void add_cells_options(CLI::App& app) {
        add_text(app, "Cells", "diameter", "PX", "How wide a cell is, after any binning")->required();
        add_text(app, "Cells", "sensitivity", "S", "From 0 to 1; higher finds fainter cells. Default 0.5");
        add_value(app, "--out", "cell-rois", "The ROIs, for ImageJ and --rois")
            ->type_name("RoiSet.zip")
            ->group("Save")
            ->take_last()
            ->required();
        add_text(app, "Save", "labels", "FILE.tif", "Each pixel's ROI as a number from 1, and 0 for none");
        add_projection_options(app);
        add_switch(app, "Save", "overwrite", "Replace existing files");
        add_processing_options(app, true);
    }

    void add_run_options(CLI::App& app, bool needs_source) {
        add_processing_options(app, needs_source);
        add_text(app, "Channels", "also", "SOURCE", "A second camera, recorded with the first");
        app.add_option("--also-set", also_set_, "One of these options for the second camera, such as fps=15")
            ->type_name("NAME=VALUE")
            ->group("Channels")
            ->allow_extra_args(false);
        add_text(app, "Connect", "listen", "NAME", "Let scripts connect with ringscope.connect");
        add_text(app, "Connect", "send", "serial:DEVICE|osc:HOST:PORT",
                 "Send each firing of the trigger there");
        add_text(app, "Connect", "markers-from", "serial:DEVICE", "Make a marker of each byte from there");
        add_text(app, "Save", "record", "FILE.tif", "The raw frames");
        add_text(app, "Save", "every", "SECONDS", "Record a time-lapse");
        for (const ExportKind& kind : export_table()) {
            if (!kind.projection) add_text(app, "Save", kind.name, kind.syntax, kind.help);
        }
        add_projection_options(app);
        add_switch(app, "Save", "overwrite", "Replace existing files");
    }

    bool has(const std::string& name) const { return texts_.contains(name); }

    std::optional<std::string> text(const std::string& name) const {
        return has(name) ? std::optional(texts_.at(name)) : std::nullopt;
    }

    std::filesystem::path path(const std::string& name) const { return text(name).value_or(""); }

    std::optional<Seconds> seconds(const std::string& name) const {
        constexpr double a_year = 366 * 86'400;
        if (!has(name)) return std::nullopt;
        try {
            double value = 0;
            parse_value(texts_.at(name), value);
            if (value <= 0 || value > a_year)
                throw UsageError("expected more than 0 seconds, and a year at most");
            return Seconds(value);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("--{} {}: {}.", name, texts_.at(name), error.what()));
        }
    }

    Options options() const {
        constexpr std::array levels{"trace", "debug", "info", "warn", "warning", "error", "critical", "off"};
        if (const auto level = text("log-level"); level && std::ranges::count(levels, *level) == 0) {
            throw UsageError(
                fmt::format("--log-level {}: expected trace, debug, info, warn, error or off.", *level));
        }
        if (has("every") && !has("record"))
            throw UsageError("--every is for a recording. Add --record FILE.tif.");

        Options options{.source = text("source"),
                        .exports = {.overwrite = has("overwrite")},
                        .listen = text("listen"),
                        .quit_after = seconds("quit-after"),
                        .screenshot = path("screenshot")};
        for (const ExportKind& kind : export_table()) {
            const std::string name(kind.name);
            if (has(name)) options.exports.paths[kind.name] = path(name);
        }
        for (const std::string& projection : projections_) add_projection_option(options.exports, projection);
        if (has("record"))
            options.recording = {
                .path = path("record"), .overwrite = has("overwrite"), .every = seconds("every")};
        for (const Option& option : option_table()) {
            const std::string name(option.name);
            if (has(name) && name != "source" && name != "rois")
                options.given.push_back({name, texts_.at(name)});
        }
        if (options.listen) bridge::check_socket_name(*options.listen);
        if (is_push_location(options.source.value_or("")))
            bridge::check_socket_name(options.source->substr(push_prefix.size()));
        if (has("send")) options.links.send = parse_send_address(texts_.at("send"));
        if (has("markers-from"))
            options.links.markers_from = parse_markers_address(texts_.at("markers-from"));
        options.over({});  // Nonsense is refused before any file is read.
        if (has("preset")) options.preset = load_preset(texts_.at("preset"));
        load_roi_option(options);
        options.saves_settings = has("save-settings");
        load_recorded(options);
        options.also = second_camera_options(text("also"), also_set_, options.opens_as_recorded);
        return options;
    }

    void load_roi_option(Options& options) const {
        std::vector<std::string> left_out;
        if (has("rois")) {
            options.rois = load_rois(path("rois"), &left_out);
        } else if (options.preset) {
            left_out = options.preset->left_out_rois;
        }
        options.rois_notice = left_out_rois_notice(left_out);
    }

    void load_recorded(Options& options) const {
        if (has("as-recorded") && has("no-as-recorded"))
            throw UsageError("--as-recorded and --no-as-recorded contradict each other. Give one of them.");
        // Scripts that save from the window got plain settings before there was a choice, and still do.
        const bool saves = options.recording || !options.exports.paths.empty();
        options.opens_merged = command_ == Command::window && !has("channel") && !saves;
        if (options.opens_merged && options.source && !has("channels") && !has("pair"))
            options.merged = merged_layout(*options.source);
        options.opens_as_recorded = (options.opens_merged && !has("no-as-recorded")) || has("as-recorded");
        if (!options.opens_as_recorded || !options.source) return;
        try {
            OptionValues chosen = options.preset ? options.preset->options : OptionValues();
            chosen.insert(chosen.end(), options.given.begin(), options.given.end());
            options.recorded = AsRecorded::load(*options.source, std::move(chosen));
        } catch (const Error& error) {
            if (has("as-recorded")) throw;
            options.recorded_problem = error.what();
        }
        if (options.recorded || !has("as-recorded")) return;
        back_end_for(*options.source);  // A file that is missing gets its usual message.
        throw Error(
            "--as-recorded needs a recording made by Ringscope, or a file with settings saved beside it. The "
            "source is neither.");
    }

    void check_run(const CommandLine& line) const {
        const Options& options = line.options;
        const Settings settings = options.over({});
        // The window may yet find channels in the file, and a recording may be opened on one of its own.
        const int channels = settings.source.channel_count();
        if (channels > 1 || (command_ != Command::window && !options.recorded))
            check_channel_count(settings, channels);
        if (command_ == Command::process) check_background(settings);
        if (command_ == Command::process && has("figure")) check_figure_rois(settings);
        if (command_ == Command::process && has("shifts") && !corrects_motion(settings))
            throw UsageError("--shifts needs motion correction. Add --motion rigid.");
        if (command_ == Command::process && (has("quit-after") || has("screenshot"))) {
            throw UsageError(
                "--quit-after and --screenshot are for the window. Use --frames and --rendered.");
        }
        if (has("screenshot") && path("screenshot").extension() != ".png") {
            throw UsageError(
                fmt::format("--screenshot {}: expected a name that ends in .png.", texts_.at("screenshot")));
        }
        if (has("save-settings") && !is_file_or_folder(settings.source.location))
            throw UsageError("--save-settings needs a file or a folder as the source.");
        check_loop_options(options, settings, command_ == Command::window);
        std::vector<Output> outputs = outputs_of(options.exports);
        if (line.cells) std::ranges::copy(outputs_of(*line.cells), std::back_inserter(outputs));
        if (has("record")) outputs.push_back({path("record"), Output::Kind::recording});
        if (has("screenshot")) outputs.push_back({path("screenshot")});
        if (has("save-settings")) outputs.push_back({saved_settings_path(settings.source.location)});
        std::vector<std::filesystem::path> inputs = inputs_of(settings);
        if (options.also) add_second_camera_files(options, outputs, inputs);
        if (has("rois")) inputs.push_back(path("rois"));
        if (options.recorded && !has("save-settings"))
            inputs.push_back(saved_settings_path(settings.source.location));
        if (options.preset)
            inputs.insert(inputs.end(), options.preset->files.begin(), options.preset->files.end());
        check_outputs(outputs, inputs, has("overwrite"));
    }

    CLI::App app_{"Shows a camera or a recording live, processed on the GPU.", "ringscope"};
    Command command_ = Command::window;
    std::map<std::string, std::string> texts_;
    std::vector<std::string> also_set_;
    std::vector<std::string> projections_;
};

}  // namespace

CommandLine parse_command_line(int argc, const char* const* argv) {
    return CommandParser().parse(argc, argv);
}

}  // namespace ringscope
