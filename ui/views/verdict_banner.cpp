#include "views/verdict_banner.h"

#include "base/text.h"
#include "kit/strings.h"

#include <QBoxLayout>
#include <QRegularExpression>

namespace neartie::ui {

VerdictBanner::VerdictBanner()
    : Card(8), m_sign(new Label), m_verdict(heading({})), m_headline(new Label), m_notes(new Label({}, Tone::Doubt)),
      m_actions(new QGridLayout) {
    setAccessibleName(tr("Verdict"));
    m_sign->setFont(scaledFont(font(), 2.4, true));
    m_verdict->setObjectName("verdict");
    m_headline->setObjectName("headline");
    m_headline->setFont(scaledFont(font(), 1.2, true));
    auto* badge = new QVBoxLayout;
    badge->setSpacing(0);
    badge->setContentsMargins(14, 0, 10, 0);
    badge->addStretch();
    for (Label* label : {m_sign, m_verdict}) {
        label->setAlignment(Qt::AlignCenter);
        badge->addWidget(label);
    }
    badge->addStretch();
    // Two columns of three lines leave the height to the views below.
    auto* words = new QGridLayout;
    words->setVerticalSpacing(2);
    words->addWidget(m_headline, 0, 0, 1, 4);
    words->addWidget(m_notes, 4, 0, 1, 4);
    for (int index = 0; const Fact& line : FindingsText().lines()) {
        auto* name = new Label(shown(line.name), Tone::Muted);
        name->setWordWrap(false);
        Label* value = m_lines.emplace_back(new Label);
        value->setObjectName(shown(line.name));
        words->addWidget(name, 1 + index % 3, index / 3 * 2, Qt::AlignTop);
        words->addWidget(value, 1 + index % 3, index / 3 * 2 + 1);
        words->setColumnStretch(index++ / 3 * 2 + 1, 1);
    }
    std::vector<Label*> wrapping = m_lines;
    wrapping.insert(wrapping.end(), {m_headline, m_notes});
    for (Label* label : wrapping) {
        label->limitLines(2);
        label->setMinimumSize(120, label->fontMetrics().height());
        label->setAlignment(Qt::AlignTop);
    }
    m_notes->setObjectName("verdictNotes");
    m_actions->setAlignment(Qt::AlignVCenter);
    auto* row = new QHBoxLayout;
    row->addLayout(badge);
    row->addLayout(words, 1);
    row->addSpacing(8);
    row->addLayout(m_actions);
    row->addSpacing(4);
    column()->addLayout(row);
}

void VerdictBanner::setResults(const Results& results) {
    const Findings& findings = results.findings;
    const FindingsText& text = results.text;
    const VerdictLook look = lookOf(findings.verdict);
    setTone(look.tone);
    m_sign->setText(look.sign);
    m_sign->setTone(look.tone);
    m_verdict->setText(findings.complete ? look.words : look.words + tr("\nincomplete"));
    m_verdict->setTone(look.tone);
    const auto withQuotes = [](const std::string& words) {
        static const QRegularExpression code("`([^`]+)`");
        return shown(words).replace(code, "“\\1”");
    };
    m_headline->setText(withQuotes(text.headline));
    const Facts lines = text.lines();
    for (std::size_t index = 0; index < m_lines.size(); ++index)
        m_lines[index]->setText(withQuotes(lines[index].value));
    m_notes->say(withQuotes(join(text.notes, " ")));
}

} // namespace neartie::ui
