#pragma once

#include "import/study_file.h"
#include "kit/widgets.h"
#include "setup/key_text.h"

#include <deque>
#include <functional>

class QGridLayout;
class QLineEdit;

namespace neartie::ui {

class TextField;

/// Fields for keys, each with its problem under it. A field writes to the value that it was given, which must outlive
/// the form, and only when it is edited. Rare keys are folded away unless they are set, so nothing in force is hidden.
class KeyForm : public QWidget {
    Q_OBJECT
public:
    struct Key {
        std::string name; ///< As in a StudyProblem.
        QString title;
        QString hint;
    };

    /// `arm` is whose problems it shows, or -1 for the study's.
    explicit KeyForm(int arm);

    /// An empty field stands for `unset`.
    template <typename T>
    QLineEdit* addLine(const Key& key, T& value, const T& unset = {}) {
        return makeLine(key, bind(value, unset));
    }
    template <typename T>
    TextField* addText(const Key& key, T& value, int mostLines = 1000) {
        return makeText(key, bind(value, T()), mostLines);
    }
    /// The first choice stands for the key not being set.
    template <typename T>
    void addChoice(const Key& key, T& value, const QStringList& titles, const std::vector<T>& values) {
        makeChoice(
            key, titles,
            [&value, values] {
                return static_cast<int>(std::find(values.begin(), values.end(), value) - values.begin());
            },
            [&value, values](int index) { value = values.at(index); });
    }
    /// A check box, with the key's hint as its text.
    void addSwitch(const Key& key, bool& value);
    /// A field that looks after its own value.
    void addField(const Key& key, QWidget* field);
    /// The keys that are added after this are rare. The button unfolds them.
    void addFold(const QString& title, const char* name);

    /// Shows the values as they are now.
    void reload();
    /// Adds the fields that cannot be read, such as a command with an open quote.
    void addFaults(std::vector<StudyProblem>& problems) const;
    /// Returns the messages of those that it has no field for.
    QString showProblems(const std::vector<StudyProblem>& problems);
    /// The first field with a problem, or null.
    QWidget* faultyField() const;

signals:
    void changed();

private:
    struct Binding {
        std::function<QString()> write;
        std::function<void(const QString&)> read;
    };
    struct Row {
        std::string key;
        int place = 0;
        bool rare = false;
        QWidget* field = nullptr;
        Label* problem = nullptr;
        std::string fault;
        std::function<void()> reload;
        std::function<bool()> isSet;
    };

    template <typename T>
    Binding bind(T& value, const T& unset) const {
        return {[&value, unset] { return value == unset ? QString() : keytext::write(value); },
                [&value, unset](const QString& text) {
                    if (text.trimmed().isEmpty())
                        value = unset;
                    else
                        keytext::read(text, value);
                }};
    }
    QLineEdit* makeLine(const Key& key, const Binding& binding);
    TextField* makeText(const Key& key, const Binding& binding, int mostLines);
    void makeChoice(const Key& key, const QStringList& titles, const std::function<int()>& current,
                    const std::function<void(int)>& choose);
    Row& addRow(const Key& key, QWidget* field);
    void take(Row& row, const Binding& binding, const QString& text);
    void fold();

    int m_arm;
    QGridLayout* m_form;
    QPushButton* m_fold = nullptr;
    QString m_foldTitle;
    bool m_unfolded = false;
    bool m_loading = false;
    std::deque<Row> m_rows;
};

/// A hidden label for the problem with a key, which is also its name.
Label* problemLabel(const std::string& key);

} // namespace neartie::ui
