#pragma once

#include "kit/theme.h"
#include "report/card.h"

#include <QWidget>

class QBoxLayout;
class QStackedWidget;
class QTabBar;

namespace neartie::ui {

class Notice;

enum class Page { Start, Setup, Run, Results, Learn, Record, Bench };

/// The window's pages, their tabs, and the notice above them. A tab is disabled until its page has something to show.
class PageStack : public QWidget {
    Q_OBJECT
public:
    PageStack();

    /// Pages must be added in the order of `Page`.
    void add(QWidget* page, const QString& title);
    /// Puts a widget between the notice and the pages.
    void addBanner(QWidget* banner);
    /// It has no parent until the caller places it.
    QTabBar* tabs() const { return m_tabs; }

    Page current() const;
    bool enabled(Page page) const;
    void enable(Page page);
    /// Enables the page, shows it, and hides the notice.
    void turnTo(Page page);
    void tell(const QString& text, Tone tone);
    /// Puts the card on the clipboard, in the window's theme.
    void copyImage(const CardContent& card);

signals:
    void turned();

private:
    QBoxLayout* m_column;
    Notice* m_notice;
    QTabBar* m_tabs;
    QStackedWidget* m_stack;
};

} // namespace neartie::ui
