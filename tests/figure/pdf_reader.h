#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/rois/roi_geometry.h"

// A PDF as poppler's tools see it. They throw if a tool fails.

namespace ringscope::test {

struct PdfWord {
    std::string text;
    Box box;  ///< In points, from the top left corner.
};

/// What the tool prints for the file: "pdfimages -list", say.
std::string run_poppler(const std::string& tool, const std::filesystem::path& pdf,
                        const std::string& after = {});
/// With a space between any two words.
std::string pdf_text(const std::filesystem::path& pdf);
std::vector<PdfWord> pdf_words(const std::filesystem::path& pdf);

}  // namespace ringscope::test
