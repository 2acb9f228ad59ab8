#include "shell/page_stack.h"

#include "kit/widgets.h"
#include "views/card_image.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QStackedWidget>
#include <QTabBar>

namespace neartie::ui {

PageStack::PageStack()
    : m_column(new QVBoxLayout(this)), m_notice(new Notice), m_tabs(new QTabBar), m_stack(new QStackedWidget) {
    m_column->setContentsMargins(8, 6, 8, 6);
    m_column->addWidget(m_notice);
    m_column->addWidget(m_stack, 1);
    m_tabs->setAccessibleName(tr("Pages"));
    m_tabs->setUsesScrollButtons(false);
    connect(m_tabs, &QTabBar::currentChanged, m_stack, &QStackedWidget::setCurrentIndex);
    connect(m_stack, &QStackedWidget::currentChanged, this, &PageStack::turned);
}

void PageStack::add(QWidget* page, const QString& title) {
    m_stack->addWidget(page);
    m_tabs->setTabEnabled(m_tabs->addTab(title), m_stack->count() == 1);
}

void PageStack::addBanner(QWidget* banner) {
    m_column->insertWidget(m_column->indexOf(m_stack), banner);
}

Page PageStack::current() const {
    return static_cast<Page>(m_stack->currentIndex());
}

bool PageStack::enabled(Page page) const {
    return m_tabs->isTabEnabled(static_cast<int>(page));
}

void PageStack::enable(Page page) {
    m_tabs->setTabEnabled(static_cast<int>(page), true);
}

void PageStack::turnTo(Page page) {
    m_notice->hide();
    enable(page);
    m_tabs->setCurrentIndex(static_cast<int>(page));
    m_stack->currentWidget()->setFocus();
}

void PageStack::tell(const QString& text, Tone tone) {
    m_notice->tell(text, tone);
}

void PageStack::copyImage(const CardContent& card) {
    QApplication::clipboard()->setImage(cardImage(card, Theme::of(this)));
    tell(tr("The card is on the clipboard."), Tone::Agrees);
}

} // namespace neartie::ui
