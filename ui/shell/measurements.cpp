#include "shell/measurements.h"

#include "pages/setup_page.h"
#include "setup/effort_editor.h"

namespace neartie::ui {

Measurements::Measurements(Path folder, SetupPage& setup) : m_folder(std::move(folder)), m_setup(setup) {
    connect(&m_run, &LiveRun::started, this, &Measurements::busyChanged);
    connect(&m_run, &LiveRun::ended, this, &Measurements::endRun);
    connect(&setup, &SetupPage::testingChanged, this, &Measurements::busyChanged);
    connect(&setup, &SetupPage::testingChanged, &m_bench, &LiveBench::rest);
    connect(&m_bench, &LiveBench::activityChanged, this, &Measurements::startWaitingRun);
}

bool Measurements::refusesAsBusy() {
    if (busy())
        emit refused(tr("One server is measured at a time. Stop what is running first."));
    return busy();
}

void Measurements::startRun(const RunRequest& request) {
    if (refusesAsBusy())
        return;
    m_waiting = m_setup.effort().appliedTo(request);
    m_bench.rest();
    startWaitingRun();
}

void Measurements::startWaitingRun() {
    if (m_waiting && !m_bench.isWarm())
        m_run.start(std::exchange(m_waiting, std::nullopt).value_or(RunRequest()), m_folder);
}

void Measurements::askAtBench(const BenchSettings& settings) {
    if (!refusesAsBusy())
        m_bench.ask(settings);
}

void Measurements::investigate(const Study& study) {
    startRun({.study = study, .investigation = {{defaultLimitsFor(study.arms.front())}}});
}

void Measurements::stop() {
    m_waiting.reset();
    m_bench.rest();
    m_run.stop();
    m_setup.stopTest();
}

bool Measurements::busy() const {
    return m_waiting || m_run.running() || m_setup.testing();
}

void Measurements::endRun(const Path& recording, const QString& error) {
    if (!recording.empty() && !m_run.request().trace)
        m_lastRun = {recording, m_run.study(), m_run.request().investigation};
    emit runEnded(recording, error);
    emit busyChanged();
}

} // namespace neartie::ui
