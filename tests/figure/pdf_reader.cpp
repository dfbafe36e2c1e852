#include "tests/figure/pdf_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "tests/support/files.h"

namespace ringscope::test {

std::string run_poppler(const std::string& tool, const std::filesystem::path& pdf, const std::string& after) {
    const TempDir folder;
    const std::string command =
        fmt::format("{} '{}' {} >'{}'", tool, pdf.string(), after, (folder / "out").string());
    if (std::system(command.c_str()) != 0)
        throw std::runtime_error(command + " failed. Is poppler-utils installed?");
    return read_file(folder / "out");
}

std::string pdf_text(const std::filesystem::path& pdf) {
    std::string text = ' ' + run_poppler("pdftotext -raw", pdf, "-");
    std::ranges::replace(text, '\n', ' ');
    std::ranges::replace(text, '\f', ' ');
    return text;
}

std::vector<PdfWord> pdf_words(const std::filesystem::path& pdf) {
    std::istringstream lines(run_poppler("pdftotext -raw -bbox", pdf, "-"));
    std::vector<PdfWord> words;
    for (std::string line; std::getline(lines, line);) {
        if (line.find("<word ") == std::string::npos) continue;
        const auto number = [&](const std::string& name) {
            return std::stod(line.substr(line.find(name) + name.size() + 2));
        };
        const std::size_t start = line.find('>') + 1;
        words.push_back({line.substr(start, line.rfind('<') - start),
                         {{number("xMin"), number("yMin")}, {number("xMax"), number("yMax")}}});
    }
    return words;
}

}  // namespace ringscope::test
