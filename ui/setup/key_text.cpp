#include "setup/key_text.h"

#include "base/error.h"
#include "base/text.h"
#include "kit/strings.h"
#include "model/command_line.h"
#include "model/prompt_json.h"
#include "store/fresh_edit.h"

#include <QLocale>
#include <QStringList>
#include <nlohmann/json.hpp>

#include <cmath>

namespace neartie::ui::keytext {

QString write(const std::string& value) {
    return shownLines(value);
}

QString write(int value) {
    return QString::number(value);
}

QString write(std::int64_t value) {
    return QString::number(value);
}

QString write(double value) {
    return QString::number(value, 'f', QLocale::FloatingPointShortest);
}

QString write(const std::vector<int>& values) {
    QStringList words;
    for (const int value : values)
        words << write(value);
    return words.join(", ");
}

QString write(const std::vector<std::string>& words) {
    return shownLines(joinCommand(words));
}

QString write(const Table& variables) {
    std::vector<std::string> words;
    for (const auto& [name, value] : variables)
        words.emplace_back(name).append("=").append(value);
    return write(words);
}

QString write(const std::vector<Prompt>& prompts) {
    QStringList lines;
    for (const Prompt& prompt : prompts) {
        const bool plain = prompt == Prompt{.text = prompt.text} && printable(prompt.text) == prompt.text &&
                           !prompt.text.starts_with('{') && !prompt.text.starts_with('"');
        lines << QString::fromStdString(plain ? prompt.text : dumpJson(promptToJson(prompt)));
    }
    return lines.join('\n');
}

void read(const QString& text, std::string& value) {
    value = text.toStdString();
}

void read(const QString& text, std::int64_t& value) {
    bool number = false;
    const qlonglong given = text.toLongLong(&number);
    if (!number)
        throw Error("Give a whole number.");
    value = given;
}

void read(const QString& text, int& value) {
    bool number = false;
    const int given = text.toInt(&number);
    if (!number)
        throw Error("Give a whole number.");
    value = given;
}

void read(const QString& text, double& value) {
    bool number = false;
    const double given = text.toDouble(&number);
    if (!number || !std::isfinite(given))
        throw Error("Give a number, such as 0.5.");
    value = given;
}

void read(const QString& text, std::vector<int>& values) {
    std::vector<int> given;
    for (const QString& word : QString(text).replace(',', ' ').split(' ', Qt::SkipEmptyParts)) {
        bool number = false;
        given.push_back(word.toInt(&number));
        if (!number)
            throw Error("Give whole numbers, such as 1, 2, 4, 8.");
    }
    values = given;
}

void read(const QString& text, std::vector<std::string>& words) {
    words = splitCommand(text.toStdString());
}

void read(const QString& text, Table& variables) {
    Table given;
    for (const std::string& word : splitCommand(text.toStdString())) {
        const std::size_t equals = word.find('=');
        if (equals == 0 || equals == std::string::npos)
            throw Error("Write each variable as NAME=value.");
        given[word.substr(0, equals)] = word.substr(equals + 1);
    }
    variables = given;
}

void read(const QString& text, std::vector<Prompt>& prompts) {
    std::vector<Prompt> given;
    for (const QString& line : text.split('\n', Qt::SkipEmptyParts)) {
        const std::string bytes = line.toStdString();
        given.push_back(promptFromJson(line.startsWith('{') || line.startsWith('"') ? parseJson(bytes) : Json(bytes)));
    }
    prompts = given;
}

std::string editsText(const Table& edits) {
    Json table = Json::object();
    for (const auto& [name, edit] : edits)
        table[name] = parseJsonOrNull(edit);
    return edits.empty() ? std::string() : dumpJson(table);
}

Table editsOf(const std::string& text, const std::vector<std::string>& fresh) {
    return text.empty() ? Table() : editsFromJson(parseJson(text), fresh);
}

} // namespace neartie::ui::keytext
