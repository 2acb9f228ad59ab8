#pragma once

#include "model/study.h"

#include <QString>

#include <map>

/// The values of a study's keys as a field shows them, and back. Reading throws Error, and then changes nothing.
namespace neartie::ui::keytext {

using Table = std::map<std::string, std::string>;

QString write(const std::string& value);
QString write(int value);
QString write(std::int64_t value);
QString write(double value);
QString write(const std::vector<int>& values);
QString write(const std::vector<std::string>& words);
QString write(const Table& variables);
/// One to a line: a plain prompt as it is, and any other as JSON.
QString write(const std::vector<Prompt>& prompts);

void read(const QString& text, std::string& value);
void read(const QString& text, int& value);
void read(const QString& text, std::int64_t& value);
void read(const QString& text, double& value);
void read(const QString& text, std::vector<int>& values);
void read(const QString& text, std::vector<std::string>& words);
void read(const QString& text, Table& variables);
void read(const QString& text, std::vector<Prompt>& prompts);

template <typename T>
QString write(const std::optional<T>& value) {
    return value ? write(*value) : QString();
}

template <typename T>
void read(const QString& text, std::optional<T>& value) {
    T given{};
    read(text, given);
    value = given;
}

/// An arm's edits of its fresh files, as one JSON object.
std::string editsText(const Table& edits);
Table editsOf(const std::string& text, const std::vector<std::string>& fresh);

} // namespace neartie::ui::keytext
