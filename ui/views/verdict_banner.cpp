#include "views/verdict_banner.h"

#include "kit/strings.h"
#include "wording/terms.h"

#include <QBoxLayout>

namespace neartie::ui {
namespace {

/// The headline is about the worst arm, but whoever has just added an arm asks about that one.
std::string resultOfLastArm(const Results& results) {
    const Study& study = results.recording.study;
    std::optional<ArmId> last;
    for (const ArmId arm : study.armIds())
        last = arm != ControlArm && !study.arms[arm].isTrial() ? arm : last;
    if (!last || results.recording.saved || study.sweep)
        return {};
    const auto compared = results.text.comparisons.find(*last);
    return joinSentences({"“" + study.arms[*last].name + "”:", results.text.arms[*last].headline,
                          compared == results.text.comparisons.end() ? "" : compared->second.result});
}

} // namespace

VerdictBanner::VerdictBanner() : Card(6) {
    setAccessibleName(tr("Verdict"));
    m_sign->setFont(scaledFont(font(), 1.7, true));
    m_verdict->setObjectName("verdict");
    m_headline->setObjectName("headline");
    m_headline->setFont(scaledFont(font(), 1.25, true));
    m_lastArm->setObjectName("lastArm");
    auto* words = new QVBoxLayout;
    words->setSpacing(1);
    for (Label* label : {m_headline, m_lastArm}) {
        label->limitLines(2);
        label->setMinimumWidth(120);
        words->addWidget(label);
    }
    auto* row = new QHBoxLayout;
    row->addSpacing(10);
    row->addWidget(m_sign);
    row->addWidget(m_verdict);
    row->addSpacing(10);
    row->addLayout(words, 1);
    column()->addLayout(row);
}

void VerdictBanner::setResults(const Results& results) {
    const VerdictLook look = lookOf(results.findings.verdict);
    setTone(look.tone);
    m_sign->setText(look.sign);
    m_sign->setTone(look.tone);
    m_verdict->setText(results.findings.complete ? look.words : look.words + tr("\nincomplete"));
    m_verdict->setTone(look.tone);
    m_headline->setText(sentence(results.text.headline));
    m_lastArm->say(sentence(resultOfLastArm(results)));
}

} // namespace neartie::ui
