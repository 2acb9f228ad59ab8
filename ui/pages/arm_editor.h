#pragma once

#include "kit/widgets.h"
#include "study/study_file.h"

#include <map>

class QFormLayout;
class QLineEdit;

namespace neartie::ui {

/// One arm of a study. It changes only the keys whose fields were edited, and shows everything that a run would
/// execute.
class ArmEditor : public Card {
    Q_OBJECT
public:
    /// An arm that stands `Alone` is not in a list, so it has no buttons.
    enum class Place { Alone, Only, AmongOthers };

    ArmEditor(const Arm& arm, int index, Place place);

    /// Adds to `problems` the fields that cannot be read, such as a command with an open quote.
    Arm arm(std::vector<StudyProblem>& problems) const;
    void showProblems(const std::vector<StudyProblem>& problems);

signals:
    void changed();
    void duplicateRequested();
    void removeRequested();
    /// The field did not take it.
    void curlPasted(const QString& command);

private:
    class WordsEdit;

    void watchForCurl();
    void addField(const QString& title, const std::string& key, QWidget* field);
    WordsEdit* addWords(const QString& title, const std::string& key, const std::vector<std::string>& words,
                        const QString& hint);

    Arm m_arm;
    int m_index;
    QFormLayout* m_form;
    QLineEdit* m_name;
    QLineEdit* m_url;
    WordsEdit* m_command = nullptr;
    WordsEdit* m_env = nullptr;
    WordsEdit* m_stop = nullptr;
    std::map<std::string, Label*> m_problems; ///< By key. The empty key takes the rest.
};

/// A hidden label for the problem with a key, which is also its name.
Label* problemLabel(const std::string& key);
/// Shows the problems of `arm` (-1: of the study) in the labels of their keys, or else in that of the empty key.
void placeProblems(const std::map<std::string, Label*>& labels, const std::vector<StudyProblem>& problems, int arm);

} // namespace neartie::ui
