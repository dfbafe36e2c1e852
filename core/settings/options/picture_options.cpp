#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/settings/limits.h"
#include "core/settings/option_set.h"
#include "core/settings/value_parsing.h"

namespace ringscope {
namespace {

constexpr auto annotation_words =
    std::to_array<Choice<bool FrameAnnotations::*>>({{&FrameAnnotations::scale_bar, "scale-bar"},
                                                     {&FrameAnnotations::colour_bar, "colour-bar"},
                                                     {&FrameAnnotations::time, "time"}});
constexpr auto figure_image_words =
    std::to_array<Choice<FigureImage>>({{FigureImage::tissue, "tissue"},
                                        {FigureImage::mean, "mean"},
                                        {FigureImage::max, "max"},
                                        {FigureImage::std, "std"},
                                        {FigureImage::correlation, "correlation"}});

std::vector<std::string_view> picture_list_items(std::string_view text) {
    std::vector<std::string_view> items;
    for (std::size_t comma = text.find(','); comma != std::string_view::npos; comma = text.find(',')) {
        items.push_back(text.substr(0, comma));
        text.remove_prefix(comma + 1);
    }
    items.push_back(text);
    return items;
}

void parse_annotations(std::string_view text, Settings& settings) {
    FrameAnnotations chosen;
    if (text == "all") {
        chosen = {true, true, true};
    } else if (text != "none") {
        for (const std::string_view word : picture_list_items(text))
            chosen.*choice_in_setting(word, annotation_words) = true;
    }
    settings.pictures.annotations = chosen;
}

std::string print_annotations(const Settings& settings) {
    std::vector<std::string_view> words;
    for (const auto& word : annotation_words) {
        if (settings.pictures.annotations.*word.value) words.push_back(word.name);
    }
    return fmt::to_string(fmt::join(words, ","));
}

void parse_figure_rois(std::string_view text, Settings& settings) {
    constexpr const char* expected = "expected the numbers of ROIs, from 1, such as 1,4,7-9";
    std::set<int> numbers;
    for (const std::string_view item : picture_list_items(text)) {
        const std::size_t dash = item.find('-');
        const int first = number_in_setting<int>(item.substr(0, dash), expected);
        const int last =
            dash == std::string_view::npos ? first : number_in_setting<int>(item.substr(dash + 1), expected);
        if (first < 1 || last < first || std::cmp_greater(last, max_rois)) throw UsageError(expected);
        for (int number = first; number <= last; ++number) numbers.insert(number);
    }
    settings.pictures.figure_rois.assign(numbers.begin(), numbers.end());
}

constexpr std::array picture_option_table{
    saved_only_if_set({"annotate", OptionGroup::show, OptionKind::text, "LIST|all|none",
                       "Draw scale-bar, colour-bar or time onto --rendered and picture snapshots",
                       parse_annotations, print_annotations,
                       [](Settings& settings) { settings.pictures.annotations = {}; }}),
    saved_only_if_set({"figure-image", OptionGroup::show, OptionKind::text, "KIND",
                       "The figure's projection: tissue, or the result's mean, max, std or correlation",
                       [](std::string_view text, Settings& settings) {
                           settings.pictures.figure_image = choice_in_setting(text, figure_image_words);
                       },
                       [](const Settings& settings) {
                           const FigureImage image = settings.pictures.figure_image;
                           return std::string(
                               image == FigureImage::tissue ? "" : name_in(figure_image_words, image));
                       },
                       [](Settings& settings) { settings.pictures.figure_image = FigureImage::tissue; }}),
    saved_only_if_set({"figure-rois", OptionGroup::show, OptionKind::text, "1,4,7-9",
                       "The ROIs whose traces the figure shows, by number; by default all", parse_figure_rois,
                       [](const Settings& settings) {
                           return fmt::to_string(fmt::join(settings.pictures.figure_rois, ","));
                       },
                       [](Settings& settings) { settings.pictures.figure_rois.clear(); }}),
};

}  // namespace

extern const OptionSet picture_options{picture_option_table};

}  // namespace ringscope
