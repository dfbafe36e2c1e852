#include "core/recording/ome_companion.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <glib.h>

#include <bit>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "core/files/output_file.h"
#include "core/files/stack_files.h"

namespace ringscope {
namespace {

template <typename Value>
void set_ome_attribute(pugi::xml_node node, const char* name, const Value& value) {
    node.append_attribute(name) = fmt::to_string(value).c_str();
}

std::string_view ome_pixel_type(PixelType type) {
    switch (type) {
        case PixelType::mono16: return "uint16";
        case PixelType::int16: return "int16";
        case PixelType::float32: return "float";
        case PixelType::mono8:
        case PixelType::rgb8: break;
    }
    return "uint8";
}

std::string new_ome_uuid() {
    g_autofree char* uuid = g_uuid_string_random();
    return fmt::format("urn:uuid:{}", uuid);
}

std::string ome_date(Seconds unix_time) {
    const auto milliseconds = std::llround(unix_time.count() * 1000);
    return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", fmt::gmtime(std::time_t{milliseconds / 1000}),
                       milliseconds % 1000);
}

}  // namespace

/// Sizes and times are in the schema's default units, micrometres and seconds.
class OmeCompanion::Document {
public:
    Document(const OmeCompanion& recording, const std::filesystem::path& name)
        : recording_(recording), channels_(recording.source_.frames_per_set) {
        pugi::xml_node root = xml_.append_child("OME");
        constexpr std::string_view schema = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
        set_ome_attribute(root, "xmlns", schema);
        set_ome_attribute(root, "xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
        set_ome_attribute(root, "xsi:schemaLocation", fmt::format("{0} {0}/ome.xsd", schema));
        set_ome_attribute(root, "UUID", new_ome_uuid());
        set_ome_attribute(root, "Creator", "Ringscope " RINGSCOPE_VERSION);
        pugi::xml_node image = root.append_child("Image");
        set_ome_attribute(image, "ID", "Image:0");
        set_ome_attribute(image, "Name", name.string());
        // A file that is recorded again was not acquired now.
        if (recording.source_.live)
            image.append_child("AcquisitionDate").text() = ome_date(*recording.started_).c_str();
        pixels_ = image.append_child("Pixels");
        describe_format();
        describe_scale();
        list_pages(name);
        list_times();
    }

    std::string text() const {
        std::ostringstream text;
        text << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
        xml_.save(text, " ", pugi::format_indent | pugi::format_no_declaration);
        return std::move(text).str();
    }

private:
    void describe_format() {
        const FrameFormat format = recording_.source_.member_format();
        const int samples = channel_count(format.pixel.type);
        set_ome_attribute(pixels_, "ID", "Pixels:0");
        set_ome_attribute(pixels_, "DimensionOrder", "XYCZT");
        set_ome_attribute(pixels_, "Type", ome_pixel_type(format.pixel.type));
        set_ome_attribute(pixels_, "SignificantBits", format.pixel.significant_bits);
        set_ome_attribute(pixels_, "BigEndian", std::endian::native == std::endian::big);
        set_ome_attribute(pixels_, "SizeX", format.size.width);
        set_ome_attribute(pixels_, "SizeY", format.size.height);
        set_ome_attribute(pixels_, "SizeC", channels_ * samples);
        set_ome_attribute(pixels_, "SizeZ", 1);
        set_ome_attribute(pixels_, "SizeT", recording_.sets_);
        for (int index = 0; index < channels_; ++index) {
            const pugi::xml_node channel = pixels_.append_child("Channel");
            set_ome_attribute(channel, "ID", fmt::format("Channel:0:{}", index));
            set_ome_attribute(channel, "SamplesPerPixel", samples);
        }
    }

    void describe_scale() {
        if (const auto width_um = recording_.source_.pixel_size_um) {
            set_ome_attribute(pixels_, "PhysicalSizeX", *width_um);
            set_ome_attribute(pixels_, "PhysicalSizeY", *recording_.source_.pixel_height_um());
        }
        std::optional<Seconds> interval = recording_.interval_;
        const std::optional<Seconds> first = recording_.times_.front();
        if (const auto last = recording_.last_set_time_; !interval && first && last > first)
            interval = (*last - *first) / static_cast<double>(recording_.sets_ - 1);
        if (interval) set_ome_attribute(pixels_, "TimeIncrement", interval->count());
    }

    void list_pages(const std::filesystem::path& name) {
        std::map<int, std::string> uuids;
        std::int64_t plane = 0;
        for (const Run& run : recording_.runs_) {
            pugi::xml_node data = pixels_.append_child("TiffData");
            set_ome_attribute(data, "IFD", run.first_page);
            set_ome_attribute(data, "FirstC", plane % channels_);
            set_ome_attribute(data, "FirstZ", 0);
            set_ome_attribute(data, "FirstT", plane / channels_);
            set_ome_attribute(data, "PlaneCount", run.count);
            pugi::xml_node file = data.append_child("UUID");
            set_ome_attribute(file, "FileName", part_path(name, run.part).string());
            file.text() = uuids.try_emplace(run.part, new_ome_uuid()).first->second.c_str();
            plane += run.count;
        }
    }

    void list_times() {
        if (std::ssize(recording_.times_) < recording_.sets_ * channels_) return;
        for (std::int64_t index = 0; index < std::ssize(recording_.times_); ++index) {
            const std::optional<Seconds> time = recording_.times_[static_cast<std::size_t>(index)];
            if (!time) continue;
            const pugi::xml_node plane = pixels_.append_child("Plane");
            set_ome_attribute(plane, "TheC", index % channels_);
            set_ome_attribute(plane, "TheZ", 0);
            set_ome_attribute(plane, "TheT", index / channels_);
            set_ome_attribute(plane, "DeltaT", time->count());
        }
    }

    const OmeCompanion& recording_;
    const int channels_;
    pugi::xml_document xml_;
    pugi::xml_node pixels_;
};

OmeCompanion::OmeCompanion(SourceInfo source, std::optional<Seconds> interval)
    : source_(std::move(source)), interval_(interval) {}

void OmeCompanion::add_page(const FrameStamp& stamp, Seconds unix_time, int part, std::int64_t page) {
    if (!started_) {
        started_ = unix_time;
        origin_ = stamp.time;
    }
    const std::int64_t cycle = stamp.member ? stamp.member->cycle : 0;
    const int phase = stamp.member ? stamp.member->phase : 0;
    if (std::exchange(growing_cycle_, cycle) != cycle || phase != std::ssize(growing_set_))
        growing_set_.clear();
    if (phase != std::ssize(growing_set_)) return;
    growing_set_.push_back(
        {part, page, stamp.time && origin_ ? std::optional(*stamp.time - *origin_) : std::nullopt});
    if (std::ssize(growing_set_) == source_.frames_per_set) add_complete_set();
}

void OmeCompanion::add_complete_set() {
    for (const Page& page : growing_set_) {
        const bool continues = !runs_.empty() && runs_.back().part == page.part &&
                               runs_.back().first_page + runs_.back().count == page.page;
        if (!continues) runs_.push_back({page.part, page.page});
        ++runs_.back().count;
        if (times_.size() < most_timed_pages) times_.push_back(page.time);
    }
    last_set_time_ = growing_set_.front().time;
    ++sets_;
    growing_set_.clear();
}

void OmeCompanion::save(const OutputPath& first_part) const {
    if (sets_ == 0) return;
    OutputFile file = OutputFile::unpublished(first_part.beside(companion_path(first_part.name())), true);
    file.append(Document(*this, first_part.name()).text());
    file.sync();
    file.close();
    file.publish();
}

}  // namespace ringscope
