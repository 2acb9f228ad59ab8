#include "setup/design_editor.h"

#include "base/text.h"
#include "import/drafts.h"
#include "kit/strings.h"
#include "model/names.h"
#include "probes/probe.h"
#include "wording/terms.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>

#include <algorithm>
#include <set>

namespace neartie::ui {
namespace {

bool isDefaultProbe(std::string_view name, const Study& study) {
    return std::ranges::any_of(probes(),
                               [&](const Probe* each) { return each->name() == name && each->isDefaultFor(study); });
}

} // namespace

DesignEditor::DesignEditor() : m_form(new KeyForm(-1)), m_problem(problemLabel("")) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->addLayout(makePresets());
    addProbes(column);
    column->addWidget(m_problem);
    column->addWidget(m_form);
    addKeys();
    addProbeKeys();
    connect(m_form, &KeyForm::changed, this, &DesignEditor::changed);
    connect(this, &DesignEditor::changed, this, &DesignEditor::showChoices);
}

QLayout* DesignEditor::makePresets() {
    auto* row = new QHBoxLayout;
    row->addWidget(heading(tr("How much")), 1);
    for (const Preset& preset : presets()) {
        QPushButton* choice = m_presets.emplace_back(button(shown(capitalised(preset.name)), preset.name.c_str()));
        choice->setCheckable(true);
        choice->setToolTip(tr("%1 starts, %2 rounds, widths up to %3, %4 tokens")
                               .arg(preset.starts)
                               .arg(preset.rounds)
                               .arg(preset.widths.back())
                               .arg(preset.maxTokens));
        connect(choice, &QPushButton::clicked, this, [this, &preset] {
            preset.applyTo(m_study);
            m_form->reload();
            emit changed();
        });
        row->addWidget(choice);
    }
    return row;
}

void DesignEditor::addProbes(QBoxLayout* column) {
    auto* list = new QWidget;
    auto* rows = new QVBoxLayout(list);
    rows->setContentsMargins(0, 0, 0, 0);
    rows->setSpacing(0);
    const QString title = tr("More: choose the probes yourself");
    QPushButton* more = button("▸ " + title, "moreProbes");
    more->setFlat(true);
    connect(more, &QPushButton::clicked, list, [more, list, title] {
        list->setVisible(list->isHidden());
        more->setText((list->isHidden() ? "▸ " : "▾ ") + title);
    });
    column->addWidget(more, 0, Qt::AlignLeft);
    column->addWidget(list);
    list->hide();
    std::set<std::string_view> names;
    for (const Probe* each : probes()) {
        // Probes for different kinds of answer may share a name, and a study chooses them by name.
        if (!each->listed() || !names.insert(each->name()).second)
            continue;
        const Probe::Words& words = each->traits().words;
        QCheckBox* box = m_probes.emplace_back(new QCheckBox(shown(words.title) + " (" + shown(each->name()) + ")"));
        box->setObjectName("probe " + shown(each->name()));
        box->setProperty("probe", shown(each->name()));
        box->setAccessibleDescription(shown(words.sends));
        auto* sends = new Label(shown(words.sends), Tone::Muted);
        sends->setFont(scaledFont(font(), 0.9));
        sends->setContentsMargins(24, 0, 0, 4);
        // Every other probe is judged against it.
        box->setEnabled(each->name() != probe::Repeat);
        connect(box, &QCheckBox::clicked, this, &DesignEditor::chooseProbes);
        rows->addWidget(box);
        rows->addWidget(sends);
    }
}

void DesignEditor::addKeys() {
    const RequestSettings usual;
    RequestSettings& request = m_study.request;
    m_form->addLine({"name", tr("Name"), tr("The recording is named after it")}, m_study.name);
    m_form->addLine({"widths", tr("Widths"), tr("How many requests are released together")}, m_study.widths);
    m_form->addLine({"rounds", tr("Rounds"), tr("How often each width is tried")}, m_study.rounds);
    m_form->addLine({"starts", tr("Starts"), tr("How often each server is launched")}, m_study.starts);
    m_form->addLine({"request.max_tokens", tr("Max tokens"), tr("The length of an answer")}, request.maxTokens);
    m_form->addFold(tr("Request, sweep, load and more"), "moreOfStudy");
    m_form->addLine({"nodes", tr("Slurm nodes"), tr("1; the most jobs to run at once")}, m_study.nodes, 1);
    m_form->addLine({"request.top_logprobs", tr("Top logprobs"), tr("5 at each position")}, request.topLogprobs,
                    usual.topLogprobs);
    m_form->addLine({"request.temperature", tr("Temperature"), tr("0; above that, give a seed")}, request.temperature);
    m_form->addLine({"request.seed", tr("Seed"), tr("none")}, request.seed);
    m_form->addLine({"request.timeout", tr("Timeout (s)"), tr("300 seconds")}, request.timeoutSeconds,
                    usual.timeoutSeconds);
    m_form->addChoice({"request.stream", tr("Replies"), tr("Streams show whether requests overlapped")}, request.stream,
                      {tr("streamed"), tr("whole")}, {true, false});
    m_form->addChoice({"request.chat", tr("Form"), tr("Whether the chat template is applied")}, request.chat,
                      {tr("chat"), tr("raw completion")}, {true, false});
    m_form->addText({"request.extra", tr("Extra JSON"), R"({"top_k": 1})"}, request.extra, 6);
    m_form->addLine({"sweep_name", tr("Sweep of"), tr("max_tokens, prompt_tokens or a {name}")}, m_sweep.name);
    m_form->addLine({"sweep", tr("Sweep values"), "16 64 256"}, m_sweep.values);
}

void DesignEditor::addProbeKeys() {
    const QString lines = tr("Prompts, one to a line");
    m_form->addText({"warmup", tr("Warm-up"), lines}, m_study.warmup, 6);
    m_form->addLine({"load.answers", tr("Load answers"), tr("1000 to each prompt")}, m_load.answers,
                    LoadSettings().answers);
    m_form->addLine({"load.concurrency", tr("Load width"), tr("32 at a time")}, m_load.concurrency,
                    LoadSettings().concurrency);
    m_form->addText({"load.prompts", tr("Load traffic"), lines}, m_load.prompts, 6);
    m_form->addLine({"cache.prefix_tokens", tr("Cache prefix"), tr("160 tokens")}, m_study.cache.prefixTokens,
                    CacheSettings().prefixTokens);
    m_form->addLine({"cache.suffix_tokens", tr("Cache suffix"), tr("16 tokens")}, m_study.cache.suffixTokens,
                    CacheSettings().suffixTokens);
    m_form->addText({"history.between", tr("History"), lines}, m_study.history.between, 6);
    m_form->addText({"forced.text", tr("Forced text"), tr("A solo answer")}, m_study.forcedText, 6);
    m_form->addLine({"quality.top_logprobs", tr("Quality top-k"), "20"}, m_study.quality.topLogprobs,
                    QualitySettings().topLogprobs);
    m_form->addLine({"quality.score", tr("Score by"), tr("exact, last-number or regex")}, m_study.quality.score);
}

void DesignEditor::setStudy(const Study& study) {
    m_study = study;
    m_load = study.load.value_or(LoadSettings());
    m_sweep = study.sweep.value_or(Sweep());
    m_form->reload();
    showChoices();
}

Study DesignEditor::study(std::vector<StudyProblem>& problems) const {
    m_form->addFaults(problems);
    Study edited = m_study;
    if (edited.load || m_load != LoadSettings())
        edited.load = m_load;
    edited.sweep.reset();
    if (m_sweep.name.empty() != m_sweep.values.empty())
        problems.push_back({-1, "sweep", "A sweep needs both a name and its values."});
    else if (!m_sweep.name.empty())
        edited.sweep = m_sweep;
    return edited;
}

void DesignEditor::chooseProbes() {
    std::vector<StudyProblem> ignored;
    const Study now = study(ignored);
    bool usual = true;
    m_study.probes.clear();
    for (const QCheckBox* box : m_probes) {
        const std::string name = box->property("probe").toString().toStdString();
        usual = usual && box->isChecked() == isDefaultProbe(name, now);
        if (box->isChecked())
            m_study.probes.push_back(name);
    }
    // A probe that is asked for by name must be measured, while a default one is skipped where it does not apply.
    if (usual)
        m_study.probes.clear();
    emit changed();
}

void DesignEditor::showChoices() {
    std::vector<StudyProblem> ignored;
    const Study now = study(ignored);
    for (std::size_t index = 0; index < m_presets.size(); ++index) {
        const Preset& preset = presets()[index];
        m_presets[index]->setChecked(preset.describes(now));
        m_presets[index]->setText((preset.describes(now) ? "✓ " : "") + shown(capitalised(preset.name)));
    }
    for (QCheckBox* box : m_probes) {
        const std::string name = box->property("probe").toString().toStdString();
        box->setChecked(name == probe::Repeat ||
                        (now.probes.empty() ? isDefaultProbe(name, now) : std::ranges::count(now.probes, name) > 0));
    }
}

void DesignEditor::showProblems(const std::vector<StudyProblem>& problems) {
    m_problem->say(m_form->showProblems(problems));
}

} // namespace neartie::ui
