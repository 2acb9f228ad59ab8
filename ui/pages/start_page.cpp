#include "pages/start_page.h"

#include "kit/widgets.h"

#include <QApplication>
#include <QBoxLayout>
#include <QPushButton>
#include <QShortcut>

namespace neartie::ui {
namespace {

Card* choiceCard(const QString& title, const QString& explanation, QPushButton* action) {
    auto* card = new Card(20);
    auto* name = new Label(title);
    name->setFont(scaledFont(name->font(), 1.3, true));
    card->setFixedWidth(36 * card->fontMetrics().height() * 2 / 3);
    card->column()->setSpacing(10);
    card->column()->addWidget(name);
    card->column()->addWidget(new Label(explanation, Tone::Muted));
    card->column()->addStretch();
    card->column()->addWidget(action);
    return card;
}

} // namespace

StartPage::StartPage() {
    auto* logo = new QLabel;
    logo->setPixmap(QApplication::windowIcon().pixmap(72));
    logo->setAlignment(Qt::AlignCenter);
    auto* title = new Label("Neartie");
    title->setFont(scaledFont(font(), 2.8, true));
    auto* question = new Label(tr("Does the same request get the same answer? If not, where do the answers part?"));
    question->setFont(scaledFont(font(), 1.2));
    auto* hint =
        new Label(tr("Or drop files anywhere in this window, or paste a curl command with Ctrl+V."), Tone::Muted);
    auto* create = button(tr("New study"), "newStudy", true);
    auto* open = button(tr("Open…"), "open");
    connect(create, &QPushButton::clicked, this, &StartPage::newStudyRequested);
    connect(open, &QPushButton::clicked, this, &StartPage::openRequested);
    auto* demo = button(tr("Run the demo"), "demo");
    connect(demo, &QPushButton::clicked, this, &StartPage::demoRequested);
    connect(new QShortcut(QKeySequence::Paste, this), &QShortcut::activated, this, &StartPage::pasteRequested);
    auto* learn = button(tr("Learn what a near-tie is"), "learn");
    connect(learn, &QPushButton::clicked, this, &StartPage::learnRequested);
    setFocusProxy(create);

    auto* choices = new QHBoxLayout;
    choices->setSpacing(16);
    choices->setContentsMargins(0, 22, 0, 14);
    choices->addStretch();
    choices->addWidget(choiceCard(
        tr("Measure a server"),
        tr("Give its command or its URL. Neartie sends one request alone and in batches, and compares the answers to the bit."),
        create));
    choices->addWidget(choiceCard(
        tr("Look at evidence"),
        tr("Open a recording, a bundle that someone sent you, a study, or two saved replies. Opening a file runs nothing."),
        open));
    choices->addWidget(choiceCard(
        tr("See a near-tie"),
        tr("Study the lab, a small real server that is built in. It takes seconds, and needs no download."), demo));
    choices->addStretch();
    for (Label* label : {title, question, hint})
        label->setAlignment(Qt::AlignCenter);
    auto* column = new QVBoxLayout(this);
    column->addStretch(3);
    column->addWidget(logo);
    column->addWidget(title);
    column->addWidget(question);
    column->addLayout(choices);
    column->addWidget(hint);
    column->addWidget(learn, 0, Qt::AlignCenter);
    column->addStretch(4);
}

} // namespace neartie::ui
