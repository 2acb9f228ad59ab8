#pragma once

#include "analysis/tries.h"
#include "kit/widgets.h"

#include <QTimer>

class QCheckBox;
class QLineEdit;
class QSlider;
class QToolButton;

namespace neartie::ui {

class TextField;

/// The prompt and the switches of the next try.
class BenchControls : public Card {
    Q_OBJECT

public:
    BenchControls();

    /// Only a server that Neartie launches can take flags.
    void setLaunched(bool isLaunched);
    /// Does not ask.
    void setSettings(const BenchSettings& settings);
    BenchSettings settings() const;
    /// The row of the prompt, to which a page can add its buttons.
    QBoxLayout* promptRow() const { return m_promptRow; }

signals:
    /// A setting has changed, or Ask again was pressed.
    void askRequested();

private:
    QLayout* makeSwitches();

    Prompt m_prompt; ///< As it was last set, with all that its field does not show.
    TextField* m_text;
    Label* m_begun;
    QToolButton* m_dropBegun;
    QSlider* m_width;
    QCheckBox *m_cached, *m_neighbour, *m_invariant;
    QLineEdit* m_flags;
    QBoxLayout* m_promptRow;
    QTimer m_sliderRest;
};

} // namespace neartie::ui
