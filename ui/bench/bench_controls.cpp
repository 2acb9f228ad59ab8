#include "bench/bench_controls.h"

#include "base/text.h"
#include "kit/strings.h"
#include "model/continuation.h"
#include "setup/text_field.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>

namespace neartie::ui {
namespace {

constexpr int UsualWidestTry = 16;

QCheckBox* benchSwitch(const QString& text, const char* name, const QString& tip) {
    auto* box = new QCheckBox(text);
    box->setObjectName(name);
    box->setToolTip(tip);
    return box;
}

} // namespace

BenchControls::BenchControls()
    : Card(8), m_text(new TextField(3)), m_begun(new Label({}, Tone::Accent)),
      m_dropBegun(toolButton(tr("From the start"), "dropBeginning", tr("Ask without these first words"))),
      m_width(new QSlider(Qt::Horizontal)),
      m_cached(benchSwitch(tr("Cache"), "benchCache", tr("Let the copies reuse the server's prefix cache"))),
      m_neighbour(benchSwitch(tr("Neighbour"), "benchNeighbour", tr("Send a longer request beside the copies"))),
      m_invariant(
          benchSwitch(tr("Invariant kernels"), "benchInvariant", tr("Start the server again, with neartie invariant"))),
      m_flags(new QLineEdit), m_promptRow(new QHBoxLayout) {
    m_text->setObjectName("benchPrompt");
    m_text->setAccessibleName(tr("Prompt"));
    m_text->setPlaceholderText(tr("Type a prompt, and press Enter"));
    m_text->submitOnEnter();
    auto* ask = button(tr("Ask again"), "askAgain", true);
    ask->setShortcut(QKeySequence("Ctrl+R"));
    ask->setToolTip("Ctrl+R");
    m_promptRow->addWidget(m_text, 1);
    m_promptRow->addWidget(ask, 0, Qt::AlignTop);
    m_begun->setObjectName("begunAnswer");
    m_begun->elide(Qt::ElideMiddle);
    auto* begun = new QHBoxLayout;
    begun->addWidget(m_begun, 1);
    begun->addWidget(m_dropBegun);
    column()->addLayout(m_promptRow);
    column()->addLayout(begun);
    column()->addLayout(makeSwitches());
    setFocusProxy(m_text);

    connect(ask, &QPushButton::clicked, this, &BenchControls::askRequested);
    connect(m_text, &TextField::submitted, this, &BenchControls::askRequested);
    connect(m_dropBegun, &QToolButton::clicked, this, [this] {
        m_prompt = withoutBegunAnswer(m_prompt);
        emit askRequested();
    });
}

QLayout* BenchControls::makeSwitches() {
    auto* reading = new Label;
    reading->setWordWrap(false);
    reading->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Width 000")));
    m_width->setObjectName("benchWidth");
    m_width->setAccessibleName(tr("Width"));
    m_width->setToolTip(tr("How many copies of the request are sent together"));
    m_width->setPageStep(2);
    m_flags->setObjectName("benchFlags");
    m_flags->setAccessibleName(tr("Flags"));
    m_flags->setPlaceholderText(tr("Flags or NAME=value, and Enter"));
    m_flags->setToolTip(tr("The server is started again with these"));
    m_flags->setFont(fixedFont());
    auto* row = new QHBoxLayout;
    row->setSpacing(12);
    row->addWidget(reading);
    row->addWidget(m_width, 2);
    for (QCheckBox* box : {m_cached, m_neighbour, m_invariant}) {
        row->addWidget(box);
        connect(box, &QCheckBox::clicked, this, &BenchControls::askRequested);
    }
    row->addWidget(m_flags, 3);

    // A drag passes through many widths, and only the one where it rests is meant.
    m_sliderRest.setInterval(200);
    m_sliderRest.setSingleShot(true);
    connect(m_width, &QSlider::valueChanged, reading,
            [reading](int width) { reading->setText(tr("Width %1").arg(width)); });
    connect(m_width, &QSlider::actionTriggered, &m_sliderRest, qOverload<>(&QTimer::start));
    connect(&m_sliderRest, &QTimer::timeout, this, &BenchControls::askRequested);
    connect(m_flags, &QLineEdit::returnPressed, this, &BenchControls::askRequested);
    return row;
}

void BenchControls::setLaunched(bool isLaunched) {
    m_invariant->setEnabled(isLaunched);
    m_flags->setEnabled(isLaunched);
}

void BenchControls::setSettings(const BenchSettings& settings) {
    m_prompt = settings.prompt;
    if (const QString text = QString::fromStdString(m_prompt.text); m_text->toPlainText() != text)
        m_text->setPlainText(text);
    // Reading the field back may change a line break or a space, which must not count as an edit.
    m_text->document()->setModified(false);
    const std::string begun = beginningOfAnswer(m_prompt);
    m_begun->say(begun.empty() ? QString() : tr("The answer begins with “%1”").arg(shown(begun)));
    m_dropBegun->setHidden(begun.empty());
    m_width->setRange(1, std::max(UsualWidestTry, settings.width));
    m_width->setValue(settings.width);
    emit m_width->valueChanged(settings.width);
    m_cached->setChecked(settings.cached);
    m_neighbour->setChecked(settings.besideNeighbour);
    m_invariant->setChecked(settings.invariant);
    m_flags->setText(QString::fromStdString(settings.flags));
}

BenchSettings BenchControls::settings() const {
    return {m_text->document()->isModified() ? withQuestion(m_prompt, m_text->toPlainText().toStdString()) : m_prompt,
            m_width->value(),
            m_cached->isChecked(),
            m_neighbour->isChecked(),
            m_invariant->isChecked(),
            m_flags->text().trimmed().toStdString()};
}

} // namespace neartie::ui
