#pragma once

#include "kit/widgets.h"
#include "models/selection.h"

#include <map>

class QListWidget;
class QTabWidget;

namespace neartie::ui {

class TraceView;
class ViewSharing;

/// The views under the pair, grouped by the question that they answer. A question shows only its own tabs.
class DetailTabs : public Card {
public:
    DetailTabs(Selection& selection, ViewSharing& sharing, TraceView* trace, QWidget* exchange);

    /// Turns to the view of this name and its question, if it applies to these results.
    void bringForward(const std::string& stem);
    /// Puts a button beside the tabs.
    void addTool(QWidget* tool);

private:
    struct View {
        QWidget* widget = nullptr;
        int question = 0;
        bool applies = true;
    };

    void addViews(TraceView* trace, QWidget* exchange);
    void addView(QWidget* view, const char* stem, const QString& title, const QString& words);
    void followResults();
    void showTabsOfQuestion();

    Selection& m_selection;
    ViewSharing& m_sharing;
    QListWidget* m_questions;
    QTabWidget* m_tabs;
    QBoxLayout* m_tools = nullptr;
    std::map<std::string, View> m_views; ///< By the stems of their files.
};

} // namespace neartie::ui
