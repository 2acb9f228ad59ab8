#pragma once

#include "model/study.h"

#include <functional>
#include <span>

namespace neartie {

/// One field of a study that holds text.
struct StudyField {
    enum class Kind {
        Label,   ///< A name that the user chose, which may repeat a value from elsewhere.
        Prompt,  ///< Text for the model.
        Request, ///< JSON that is sent to the server.
        Route,
        Url,
        Header,
        Key,
        Value, ///< Of a variable, or of a setting such as the model.
        FilePath,
        Command,  ///< Its texts are the words of one command.
        Switches, ///< Its texts are each a part of a command line.
        Ssh,
        Slurm,
    };

    Kind kind;
    std::string name;
    std::span<std::string> texts;
};

using FieldVisitor = std::function<void(const StudyField&)>;

/// Visits every field that holds the user's text, in an order that depends only on the study's shape.
void forEachField(Study& study, const FieldVisitor& visit);
void forEachField(Arm& arm, const FieldVisitor& visit);

} // namespace neartie
