#include "pages/start_page.h"

#include "import/curl_command.h"
#include "import/drafts.h"
#include "kit/strings.h"
#include "kit/widgets.h"
#include "setup/key_text.h"
#include "setup/recent_list.h"
#include "setup/text_field.h"

#include <QApplication>
#include <QBoxLayout>
#include <QPushButton>
#include <QScrollArea>
#include <QShortcut>

namespace neartie::ui {
namespace {

Card* choiceCard(const QString& explanation, QPushButton* action) {
    auto* card = new Card(12);
    card->column()->addWidget(action);
    card->column()->addWidget(new Label(explanation, Tone::Muted));
    card->column()->addStretch();
    return card;
}

QString whatInvestigateDoes(const Study& study) {
    const Arm& arm = study.arms.front();
    if (!arm.launched())
        return QObject::
            tr("Investigate looks for the cause and the smallest case at %1, by default within ten minutes. Try it live asks at once.")
                .arg(shown(arm.url));
    return QObject::
        tr("Investigate launches this, and looks for the cause, the smallest case and the cure, by default within ten minutes:  %1")
            .arg((keytext::write(arm.env) + " " + keytext::write(arm.command)).trimmed());
}

} // namespace

StartPage::StartPage() : m_paste(new TextField(5)), m_reading(new Label), m_recent(new RecentList) {
    auto* logo = new QLabel;
    logo->setPixmap(QApplication::windowIcon().pixmap(QSize(60, 60), devicePixelRatioF()));
    auto* title = new Label("Neartie");
    title->setFont(scaledFont(font(), 2.2, true));
    auto* question = new Label(tr("Does the same request get the same answer? If not, where do the answers part?"));
    question->setFont(scaledFont(font(), 1.15));
    auto* name = new QGridLayout;
    name->setHorizontalSpacing(14);
    name->setVerticalSpacing(0);
    name->addWidget(logo, 0, 0, 2, 1);
    name->addWidget(title, 0, 1);
    name->addWidget(question, 1, 1);
    name->setColumnStretch(1, 1);

    auto* content = new QWidget;
    content->setMaximumWidth(70 * fontMetrics().height());
    m_recent->setMaximumHeight(24 * fontMetrics().height());
    auto* column = new QVBoxLayout(content);
    column->setSpacing(12);
    column->addStretch(1);
    column->addLayout(name);
    column->addWidget(makePaste());
    column->addLayout(makeChoices());
    column->addWidget(m_recent, 12);
    column->addStretch(2);
    auto* centred = new QWidget;
    auto* whole = new QVBoxLayout(this);
    whole->setContentsMargins(0, 0, 0, 0);
    whole->addWidget(scrolled(centred));
    auto* row = new QHBoxLayout(centred);
    row->setContentsMargins(0, 0, 0, 0);
    row->addStretch();
    row->addWidget(content, 1);
    row->addStretch();
    setFocusProxy(m_paste);
    connect(new QShortcut(QKeySequence("Ctrl+V"), this), &QShortcut::activated, this, [this] {
        m_paste->setFocus();
        m_paste->selectAll();
        m_paste->paste();
    });
    read(Then::Nothing);
}

QWidget* StartPage::makePaste() {
    auto* title = new Label(tr("Investigate a server"));
    title->setFont(scaledFont(font(), 1.3, true));
    m_paste->setObjectName("paste");
    m_paste->setAccessibleName(tr("A server's command, its URL, or a curl command"));
    m_paste->setPlaceholderText(tr("Paste its command, its URL, or a curl command"));
    m_paste->submitOnEnter();
    m_reading->setObjectName("pasteReading");
    m_reading->setMinimumWidth(100);
    m_reading->limitLines(3);
    auto* measure = button(tr("Investigate"), "measure", true);
    auto* edit = button(tr("Set up first…"), "editPasted");
    connect(m_paste, &QTextEdit::textChanged, this, [this] { read(Then::Nothing); });
    connect(m_paste, &TextField::submitted, this, [this] { read(Then::Run); });
    connect(measure, &QPushButton::clicked, this, [this] { read(Then::Run); });
    auto* bench = button(tr("Try it live"), "benchOfPaste");
    bench->setToolTip(tr("Open the bench: ask, change something, and ask again"));
    connect(bench, &QPushButton::clicked, this, [this] { read(Then::Bench); });
    connect(edit, &QPushButton::clicked, this, [this] { read(Then::Edit); });
    auto* row = new QHBoxLayout;
    row->addWidget(m_paste, 1);
    row->addWidget(measure, 0, Qt::AlignTop);
    row->addWidget(bench, 0, Qt::AlignTop);
    row->addWidget(edit, 0, Qt::AlignTop);
    auto* card = new Card(16);
    card->setTone(Tone::Accent);
    card->column()->addWidget(title);
    card->column()->addLayout(row);
    card->column()->addWidget(m_reading);
    return card;
}

QLayout* StartPage::makeChoices() {
    auto* grid = new QGridLayout;
    const auto add = [&](const QString& title, const char* name, const QString& explanation, auto signal) {
        QPushButton* action = button(title, name);
        connect(action, &QPushButton::clicked, this, signal);
        grid->setColumnStretch(grid->count() % 3, 1);
        grid->addWidget(choiceCard(explanation, action), grid->count() / 3, grid->count() % 3);
    };
    add(tr("Run the demo"), "demo", tr("Investigate and cure the lab, a small built-in server. It needs no download."),
        &StartPage::demoRequested);
    add(tr("See a real case"), "openSample",
        tr("A finished investigation of llama-server, with its trace and its cure."), &StartPage::sampleRequested);
    add(tr("Learn what a near-tie is"), "learn", tr("A short story, from two different answers to one rounded sum."),
        &StartPage::learnRequested);
    add(tr("New study"), "newStudy", tr("Is this flag or build safe? Does it repeat under load?"),
        &StartPage::newStudyRequested);
    add(tr("Open…"), "open", tr("A recording, a bundle, a study, a log of requests or saved replies."),
        &StartPage::openRequested);
    add(tr("Record an app"), "recordApp", tr("Capture an agent's own requests, to compare or investigate them."),
        &StartPage::recordRequested);
    return grid;
}

void StartPage::read(Then then) {
    const auto say = [this](const QString& text, Tone tone) {
        m_reading->setText(text);
        m_reading->setTone(tone);
    };
    const QString text = m_paste->toPlainText();
    if (text.trimmed().isEmpty()) {
        m_reader.cancel();
        say(tr("Such as llama-server -m model.gguf, or http://127.0.0.1:8080. Neartie sends one request alone and in batches, and compares the answers to the bit."),
            Tone::Muted);
        if (then == Then::Edit)
            emit newStudyRequested();
        else if (then != Then::Nothing)
            m_paste->setFocus();
        return;
    }
    // It reads the disk if a curl command names an @file.
    m_reader.request([pasted = text.toStdString()](const std::stop_token&) { return studyFromPaste(pasted); },
                     [this, say, then](const auto& read) {
                         say((whatInvestigateDoes(read.study) + " " + shown(read.caveat())).trimmed(),
                             read.caveat().empty() ? Tone::Plain : Tone::Doubt);
                         if (then == Then::Bench)
                             emit benchRequested(read.study);
                         else if (then != Then::Nothing)
                             emit studyPasted(read, then == Then::Run);
                     },
                     [say](const QString& message) { say("⚠ " + message, Tone::Differs); });
}

} // namespace neartie::ui
