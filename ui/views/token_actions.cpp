#include "views/token_actions.h"

#include "base/text.h"
#include "evidence/comparison.h"
#include "kit/widgets.h"

#include <QAction>
#include <QBoxLayout>
#include <QToolButton>

namespace neartie::ui {
namespace {

/// Empty if the selected token has no such words, as when they would end within a character.
std::optional<std::string> wordsUpTo(const Selection& selection, bool withRunnerUp) {
    if (selection.empty() || selection.textOnly() || !traitsOf(selection.kind()).isGenerated ||
        selection.results()->recording.saved || selection.results()->recording.merged)
        return std::nullopt;
    const Payload& payload = selection.payload(selection.activeSide());
    const auto position = static_cast<std::size_t>(selection.position());
    // The answer to a request that a probe derived does not follow from the prompt alone.
    if (position >= payload.size() || !payload.hasBytes() || !selection.answer(selection.activeSide()).variant.empty())
        return std::nullopt;
    std::string words;
    for (std::size_t before = 0; before < position; ++before)
        words += payload.bytes(payload.chosen(before));
    if (withRunnerUp) {
        const std::span<const Entry> top = payload.top(position);
        const auto rival = std::ranges::find_if(
            top, [&](const Entry& each) { return !sameToken(payload, each, payload, payload.chosen(position)); });
        if (rival == top.end() || payload.bytes(*rival).empty())
            return std::nullopt;
        words += payload.bytes(*rival);
    }
    return validUtf8(words) == words ? std::optional(words) : std::nullopt;
}

} // namespace

QBoxLayout* addTokenActions(QWidget* view, Selection& selection,
                            const std::function<void(const std::string& words)>& ask) {
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    const auto add = [&](const QString& title, const char* name, const QString& tip, bool withRunnerUp) {
        QAction* action = view->addAction(title, view, [&selection, ask, withRunnerUp] {
            if (const std::optional<std::string> words = wordsUpTo(selection, withRunnerUp))
                ask(*words);
        });
        QToolButton* tool = toolButton(title, name, tip);
        row->addWidget(tool);
        QObject::connect(tool, &QToolButton::clicked, action, &QAction::trigger);
        QObject::connect(&selection, &Selection::positionChanged, view, [&selection, action, tool, withRunnerUp] {
            action->setEnabled(wordsUpTo(selection, withRunnerUp).has_value());
            tool->setVisible(action->isEnabled());
        });
        tool->hide();
    };
    add(QObject::tr("Ask from here"), "askFromHere",
        QObject::tr("Give the server the words before this token, and let it go on"), false);
    add(QObject::tr("Take the runner-up"), "takeRunnerUp",
        QObject::tr("Put the runner-up in this token's place, and let the server go on"), true);
    row->addStretch();
    return row;
}

} // namespace neartie::ui
