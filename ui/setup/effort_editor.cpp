#include "setup/effort_editor.h"

#include "base/text.h"

namespace neartie::ui {

EffortEditor::EffortEditor() : KeyForm(-1) {
    const Limits usual, ofUrl = defaultLimitsFor({});
    const auto hint = [](int launched, int attached) {
        return QObject::tr("%1; on a URL %2").arg(launched).arg(attached);
    };
    addLine({"budget", tr("Budget (s)"), tr("%1 to investigate; a run has none").arg(DefaultBudgetSeconds)}, m_budget);
    addFold(tr("Switches to try, and limits"), "moreOfEffort");
    addText({"try", tr("Switches to try"), tr("-np 4, or NAME=value; one to a line")}, m_switches);
    addLine({"max-width", tr("Widest batch"), hint(usual.width, ofUrl.width)}, m_limits.width);
    addLine({"max-prompt-tokens", tr("Longest prompt"), hint(usual.promptTokens, ofUrl.promptTokens)},
            m_limits.promptTokens);
    addLine({"max-answer-tokens", tr("Longest answer"), hint(usual.answerTokens, ofUrl.answerTokens)},
            m_limits.answerTokens);
    addLine({"max-generated-tokens", tr("Most tokens in all"), tr("no limit; on a URL %1").arg(ofUrl.generatedTokens)},
            m_limits.generatedTokens);
    addLine({"min-requests", tr("Fewest answers"), QString::number(usual.requests)}, m_limits.requests);
    addLine({"idle", tr("Idle pause (s)"), QString::number(usual.idleSeconds)}, m_limits.idleSeconds);
    reload();
}

void EffortEditor::addProblems(std::vector<StudyProblem>& problems) const {
    addFaults(problems);
    if (m_budget && !(*m_budget > 0 && *m_budget < 1e7))
        problems.push_back({-1, "budget", "The budget must be a number of seconds above 0."});
}

RunRequest EffortEditor::appliedTo(RunRequest request) const {
    if (m_budget > 0)
        request.budget = Seconds(*m_budget);
    if (!request.investigation)
        return request;
    request.investigation->limits = m_limits.over(request.investigation->limits);
    std::vector<std::string>& switches = request.investigation->switches;
    for (const std::string_view line : split(m_switches, '\n'))
        if (request.study.arms.front().launched() && !trim(line).empty() &&
            std::ranges::count(switches, trim(line)) == 0)
            switches.emplace_back(trim(line));
    return request;
}

} // namespace neartie::ui
