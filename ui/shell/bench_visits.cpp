#include "shell/bench_visits.h"

#include "kit/dialogs.h"
#include "kit/strings.h"
#include "model/variations.h"
#include "pages/bench_page.h"
#include "search/trace_run.h"
#include "shell/measurements.h"
#include "shell/page_stack.h"
#include "shell/study_editing.h"

namespace neartie::ui {

BenchVisits::BenchVisits(BenchPage& page, PageStack& pages, Measurements& measurements, StudyEditing& editing,
                         Dialogs& dialogs)
    : m_page(page), m_pages(pages), m_measurements(measurements), m_dialogs(dialogs) {
    connect(&page, &BenchPage::askRequested, this, [this](const BenchSettings& settings) {
        if (mayRun(settings))
            m_measurements.askAtBench(settings);
    });
    connect(&page, &BenchPage::confirmRequested, this, [this](const BenchSettings& settings) {
        if (mayRun(settings))
            m_measurements.startRun({studyToConfirm(m_measurements.bench().source(), settings)});
    });
    connect(&page, &BenchPage::editRequested, this, [this, &editing] {
        editing.edit(givenPartOf(m_measurements.bench().source().study),
                     tr("Correct the command, and press Try it live."));
    });
}

void BenchVisits::open(const BenchSource& source, const BenchSettings& settings, bool isTrusted, bool asks) {
    if (const std::string obstacle = obstacleToExploring(source.study); !obstacle.empty())
        return m_pages.tell(tr("This cannot be tried live, because %1.").arg(shown(obstacle)), Tone::Doubt);
    m_isTrusted = isTrusted;
    m_measurements.bench().open(source, m_measurements.folder());
    m_page.setSettings(settings);
    m_pages.turnTo(Page::Bench);
    if (asks && mayRun(settings))
        m_measurements.askAtBench(settings);
}

void BenchVisits::open(const Study& study) {
    const Study expanded = expandSweep(study);
    open({expanded, ControlArm}, firstSettingsFor(expanded), true);
}

bool BenchVisits::mayRun(const BenchSettings& settings) {
    const BenchSource& source = m_measurements.bench().source();
    if (m_isTrusted)
        return true;
    // A kept try has flags of its own, which are a stranger's too.
    const Arm arm = trialOf(source.study.arms.at(source.arm), settings.switches());
    const QString warning =
        arm.launched()
            ? tr("This runs a command from the recording, so read it first.\n\n%1").arg(shownLines(commandToRun(arm)))
            : tr("This sends requests to an address from the recording.\n\n%1")
                  .arg(shown(arm.url + (arm.apiKeyEnv.empty() ? "" : ", with the key in $" + arm.apiKeyEnv)));
    const std::pair asked(source.recording, warning);
    if (!m_allowed.contains(asked) && !m_dialogs.goAhead(m_pages.window(), tr("Ask again"), warning, tr("Run it")))
        return false;
    m_allowed.insert(asked);
    return true;
}

} // namespace neartie::ui
