#include "shell/study_editing.h"

#include "base/text.h"
#include "import/study_file.h"
#include "kit/dialogs.h"
#include "kit/strings.h"
#include "model/workload.h"
#include "pages/setup_page.h"
#include "shell/documents.h"
#include "shell/measurements.h"
#include "shell/page_stack.h"

namespace neartie::ui {

StudyEditing::StudyEditing(SetupPage& setup, PageStack& pages, Measurements& measurements, Documents& documents,
                           Dialogs& dialogs)
    : m_setup(setup), m_pages(pages), m_measurements(measurements), m_documents(documents), m_dialogs(dialogs) {
    connect(&setup, &SetupPage::promptFileRequested, this, &StudyEditing::askForPrompts);
    connect(&setup, &SetupPage::modelRequested, this, &StudyEditing::askForModel);
    connect(&setup, &SetupPage::saveRequested, this, &StudyEditing::askToSave);
    connect(&setup, &SetupPage::runRequested, &measurements, [this](const Study& study, const Path& resume) {
        m_measurements.startRun({study, resume});
    });
    connect(&setup, &SetupPage::investigateRequested, &measurements, &Measurements::investigate);
    connect(&documents, &Documents::studySaved, &setup, &SetupPage::markSaved);
    connect(&measurements.run(), &LiveRun::recordingCreated, &setup,
            [this] { m_setup.markRecorded(m_measurements.run().study()); });
}

bool StudyEditing::mayDiscardEdits() {
    if (!m_setup.modified() || m_dialogs.discardEdits(m_pages.window()))
        return true;
    m_pages.turnTo(Page::Setup);
    return false;
}

bool StudyEditing::edit(const Study& study, const QString& origin, const Path& recording) {
    if (!mayDiscardEdits())
        return false;
    m_setup.setStudy(study, origin, recording);
    m_pages.turnTo(Page::Setup);
    return true;
}

void StudyEditing::newStudy() {
    edit(
        {.name = "study", .prompts = defaultPrompts(), .arms = {{.name = "control"}}},
        tr("An arm is one server configuration. Give a command with {port} in it, or the URL of a server that runs already."));
}

void StudyEditing::runDemo() {
    if (m_measurements.run().running())
        m_pages.turnTo(Page::Run);
    else if (edit(demoStudy(), tr("The demo. Its server is the lab, which is part of Neartie.")))
        m_measurements.investigate(demoStudy());
}

PastedStudy StudyEditing::withAllowedCalls(PastedStudy read) {
    QStringList calls;
    for (const Call& call : read.withCalls.calls)
        calls.append(shown(nameOf(call)));
    calls.removeDuplicates();
    if (!calls.isEmpty() &&
        m_dialogs.goAhead(
            m_pages.window(), tr("Send these too?"),
            tr("These requests generate nothing, and may change the server for its other users. Without them, Neartie cannot say that it saw no difference.\n\n%1")
                .arg(calls.join('\n')),
            tr("Send them too")))
        read.study.workload = read.withCalls;
    return read;
}

void StudyEditing::takeWorkload(const PastedStudy& read, const Path& file) {
    const PastedStudy allowed = withAllowedCalls(read);
    edit(
        allowed.study,
        tr("%1 from %2. Check the server, and press Investigate. Or open the log of another run, to compare the two turn by turn. %3")
            .arg(shown(counted(requestsOf(allowed.study).size(), "request")), fromPath(file.filename()),
                 shown(allowed.caveat()))
            .trimmed());
}

void StudyEditing::takePasted(const PastedStudy& read, bool run) {
    const Study study = withAllowedCalls(read).study;
    if (edit(study, tr("From what you pasted. Choose a question below, and press Run.")) && run)
        m_measurements.investigate(study);
}

void StudyEditing::askForPrompts() {
    if (const QString file = m_dialogs.fileToUse(m_pages.window(), tr("Load prompts")); !file.isEmpty())
        m_setup.takePrompts(toPath(file));
}

void StudyEditing::askForModel(int arm, bool folder) {
    const QString title = tr("Choose a model");
    const QString model =
        folder ? m_dialogs.folderToUse(m_pages.window(), title) : m_dialogs.fileToUse(m_pages.window(), title);
    if (!model.isEmpty())
        m_setup.takeModel(arm, toPath(model));
}

void StudyEditing::askToSave(const Study& study) {
    const QString file = m_dialogs.fileToSave(m_pages.window(), tr("Save the study"), shown(study.name), "toml");
    if (!file.isEmpty())
        m_documents.save(study, toPath(file));
}

} // namespace neartie::ui
