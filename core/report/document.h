#pragma once

#include "report/table.h"
#include "wording/wording.h"

namespace neartie {

/// Two answers that share a beginning.
struct Excerpt {
    std::string label;
    std::string common;
    std::string parting; ///< The token or character at the fork.
    std::string rest;
};

struct Section {
    /// Which of the window's tabs shows its tables.
    enum class Topic { Other, Rows, ByCell, Cure, Arms, ToPost };

    std::string title;
    Facts facts;
    std::string code; ///< Commands for a shell.
    std::vector<std::string> paragraphs;
    std::vector<Excerpt> excerpts;
    std::vector<Table> tables;
    std::vector<std::string> items;
    std::string footnote;
    bool leading = false; ///< The terminal prints it unasked, as far as there is room.
    Topic topic = Topic::Other;
};

/// What the terminal, the window, the HTML report and the issue text say, so that they cannot disagree.
struct Document {
    std::string title;
    Verdict verdict = Verdict::Inconclusive;
    std::string headline;
    std::vector<std::string> lead; ///< Paragraphs before the lines.
    std::string link;              ///< Where to read more of what they say. It is never a stranger's text.
    Facts lines;
    std::vector<Section> opening; ///< What a maintainer reads before all the rest, which is folded.
    std::vector<Section> sections;
};

Document documentOf(const Recording& recording, const Findings& findings, const FindingsText& text);
TableCell cellOf(Verdict verdict);
/// A row for each probe and a column for each arm, and then each arm against the control.
Table triedTable(const Recording& recording, const Findings& findings, const FindingsText& text);
/// One answer around the place where it parts from the other.
Excerpt excerptOf(const Payload& own, const Payload& other, std::optional<std::size_t> fork, const std::string& label);
/// "alone, start 1", after its arm's name if the study has several.
std::string labelOfAnswer(const Recording& recording, AnswerId answer);
/// Two answers at the place where they part, with both top-k lists. It is empty if they agree.
Section pairSection(const Recording& recording, const Findings& findings, const Pair& answers);

} // namespace neartie
