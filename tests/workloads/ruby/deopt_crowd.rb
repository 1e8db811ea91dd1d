# Twelve blocks of one name, which all fold in a constant that keeps changing.
module Rates
  TAX = 1
end

rules = (1..12).map { |number| eval("proc { |amount| amount * Rates::TAX + #{number} }") }
puts 'READY'
$stdout.flush
1.step do |round|
  40.times do
    rules.each { |rule| 100.times(&rule) }
    sleep 0.01
  end
  Rates.send(:remove_const, :TAX)
  Rates.const_set(:TAX, round % 7)
end
