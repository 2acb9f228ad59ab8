#pragma once

#include "analysis/near_ties.h"
#include "kit/widgets.h"
#include "views/log_view.h"
#include "views/tables.h"

class QComboBox;
class QHBoxLayout;

namespace neartie::ui {

/// A tab about one of the selected answers. It does its work only while it is in view.
class AnswerTab : public QWidget {
protected:
    explicit AnswerTab(Selection& selection);
    virtual void load() = 0;
    void showEvent(QShowEvent* event) override;

    Selection& selection() const { return m_selection; }
    int side() const;
    /// The row of the choice of answer, with room for more.
    QHBoxLayout* bar() const { return m_bar; }

private:
    Selection& m_selection;
    QComboBox* m_sides;
    QHBoxLayout* m_bar;
};

/// An answer's positions by margin, closest first.
class NearTiesView : public AnswerTab {
public:
    explicit NearTiesView(Selection& selection);

private:
    void load() override;

    Label* m_words;
    RowTable* m_table;
    std::vector<CloseCall> m_calls;
};

/// An answer's request and reply, as they crossed the wire. They are read on a worker.
class ExchangeView : public AnswerTab {
    Q_OBJECT
public:
    explicit ExchangeView(Selection& selection);
    void copyAsCurl(int side);

signals:
    void told(const QString& news, neartie::ui::Tone tone);

private:
    void load() override;

    TextView* m_request;
    TextView* m_reply;
    Worker m_reader;
    Worker m_copier;
};

} // namespace neartie::ui
