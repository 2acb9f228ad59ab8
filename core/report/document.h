#pragma once

#include "analysis/findings.h"

#include <string>
#include <vector>

namespace neartie {

/// All text here is plain. Each renderer escapes it in its own way.
struct Table {
    std::string name; ///< For its CSV file.
    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;
};

/// Two answers that share a beginning.
struct Excerpt {
    std::string label;
    std::string common;
    std::string parting; ///< The token or character at the fork.
    std::string rest;
};

struct Section {
    std::string title;
    std::vector<std::string> paragraphs;
    std::vector<Excerpt> excerpts;
    std::vector<Table> tables;
    std::vector<std::string> items;
    std::string footnote;
    bool reference = false; ///< Too long to print unasked.
    bool leading = false;   ///< Comes before the figures, and is not folded in an issue.
};

/// What the terminal, the HTML report and the issue text say, so that they cannot disagree.
struct Document {
    std::string title;
    Verdict verdict = Verdict::Inconclusive;
    std::string headline;
    std::vector<std::string> lead;
    std::vector<Section> sections;
};

Document documentOf(const Recording& recording, const Findings& findings);

/// Two answers at the place where they part, with both top-k lists.
Section pairSection(const Payload& a, const Payload& b, const PairFindings& pair, const std::string& labelA,
                    const std::string& labelB);

} // namespace neartie
